import { spawn } from "node:child_process";

const LAUNCH = LAUNCH_SETTINGS;
const TIMEOUT_MS = 10000;

// The text that `memorykit hook` has for this event, or "". It never throws: a chat goes on.
function ask(event) {
  return new Promise((resolve) => {
    const [program, ...args] = LAUNCH.words;
    const child = spawn(program, args, {
      env: { ...process.env, ...LAUNCH.environment },
      stdio: ["pipe", "pipe", "ignore"],
      timeout: TIMEOUT_MS,
      windowsHide: true,
    });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(output));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then((output) => JSON.parse(output).additionalContext ?? "")
    .catch(() => "");
}
