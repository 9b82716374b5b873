const TOOLS = new Set(["read", "edit", "write", "apply_patch", "bash"]);

export const Memorykit = async ({ directory }) => {
  const parents = new Map();
  const replies = new Map();
  const askFor = (name, session, more) =>
    ask({
      hook_event_name: name,
      session_id: parents.get(session) ?? session,
      agent_id: parents.has(session) ? session : undefined,
      cwd: directory,
      ...more,
    });

  return {
    event: async ({ event }) => {
      const session = event.properties?.info;
      if (event.type === "session.created" && session?.parentID) {
        parents.set(session.id, parents.get(session.parentID) ?? session.parentID);
      }
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const text = await askFor("UserPromptSubmit", sessionID, {
        prompt: typed.map((part) => part.text).join("\n"),
        last_assistant_message: replies.get(sessionID),
      });
      // As a part of the message it stays in the chat; being synthetic, it is not displayed.
      const { id, messageID } = typed.at(-1);
      if (text) {
        parts.push({ id: `${id}m`, sessionID, messageID, type: "text", text, synthetic: true });
      }
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      replies.set(sessionID, text);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!TOOLS.has(tool) || typeof result?.output !== "string") return;
      const text = await askFor("PostToolUse", sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_response: tool === "bash" && { output: result.output, exitCode: result.metadata?.exit },
      });
      if (text) result.output += `\n\n${text}`;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      await askFor("PreCompact", sessionID);
    },
  };
};
