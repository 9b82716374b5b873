/* A git.exe for Wine that runs the Linux git. Drive Z: is the Linux root.
 *
 * Linux programs cannot use Wine's pipes, so the three streams go through files beside this program.
 */
#include <direct.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* An argument or NAME=VALUE in UTF-8, with any path in it as Linux spells it. */
static char *for_linux(const wchar_t *wide) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = malloc(size), *path;
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    if ((path = strstr(text, "Z:\\")) || (path = strstr(text, "Z:/"))) {
        char *rest = path + 2;
        if (path > text && path[-1] == '/') path--; /* file:///Z:/ */
        memmove(path, rest, strlen(rest) + 1);
        while ((path = strchr(path, '\\'))) *path = '/';
    }
    return text;
}

static void copy(HANDLE from, HANDLE to) {
    char buffer[65536];
    DWORD size;
    while (ReadFile(from, buffer, sizeof buffer, &size, NULL) && size)
        WriteFile(to, buffer, size, &size, NULL);
}

int wmain(int count, wchar_t **arguments, wchar_t **variables) {
    int variable_count = 0;
    while (variables[variable_count]) variable_count++;
    char **command = calloc(count + variable_count + 16, sizeof *command), **next = command;
    *next++ = "/bin/sh";
    *next++ = "-c";
    *next++ = "exec <\"$1\" >\"$2\" 2>\"$3\" && cd \"$4\" && shift 4 && exec env -i \"$@\"";
    *next++ = "sh";

    HANDLE streams[3];
    wchar_t self[MAX_PATH], name[MAX_PATH];
    GetModuleFileNameW(NULL, self, MAX_PATH);
    for (int number = 0; number < 3; number++) {
        swprintf(name, MAX_PATH, L"%ls.%lu.%d", self, GetCurrentProcessId(), number);
        streams[number] = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                                      FILE_FLAG_DELETE_ON_CLOSE, NULL);
        *next++ = for_linux(name);
    }
    *next++ = for_linux(_wgetcwd(name, MAX_PATH));
    for (; *variables; variables++)
        if (!wcsncmp(*variables, L"GIT_", 4) || !wcsncmp(*variables, L"HOME=", 5))
            *next++ = for_linux(*variables);
    *next++ = "PATH=/usr/bin:/bin";
    *next++ = "git";
    for (int number = 1; number < count; number++) *next++ = for_linux(arguments[number]);

    int (WINAPI *spawn)(char **, int) =
        (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    copy(GetStdHandle(STD_INPUT_HANDLE), streams[0]);
    int code = spawn(command, TRUE);
    copy(streams[1], GetStdHandle(STD_OUTPUT_HANDLE));
    copy(streams[2], GetStdHandle(STD_ERROR_HANDLE));
    return code;
}
