export const Memorykit = async ({ directory }) => {
  const subagents = new Set();
  const askFor = (name, session, more) =>
    ask({ hook_event_name: name, session_id: session, cwd: directory, ...more });

  return {
    event: async ({ event }) => {
      const session = event.properties?.info;
      if (event.type === "session.created" && session?.parentID) subagents.add(session.id);
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length || subagents.has(sessionID)) return;
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await askFor("UserPromptSubmit", sessionID, { prompt });
      // As a part of the message it stays in the chat; being synthetic, it is not displayed.
      const { id, messageID } = typed.at(-1);
      if (text) {
        parts.push({ id: `${id}m`, sessionID, messageID, type: "text", text, synthetic: true });
      }
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      await askFor("PreCompact", sessionID);
    },
  };
};
