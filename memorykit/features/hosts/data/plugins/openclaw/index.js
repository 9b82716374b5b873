// Senders on these reach the gateway with its own credentials, so they are its operator.
const LOCAL_CHANNELS = new Set(["webchat", "tui", "cli"]);
const DIRECT_SESSION = /^agent:[^:]+:(main|([^:]+:){0,2}(direct|dm):[^:]+)$/;
const KEPT_SESSIONS = 50;
const KEPT_CHARACTERS = 20000;

// Every direct message shares the main session by default, so the key alone proves nothing.
function isOwnersDirectChat(context, config) {
  const origin = context.inputProvenance?.kind ?? "external_user";
  if (context.trigger !== "user" || origin !== "external_user") return false;
  if (!DIRECT_SESSION.test(context.sessionKey ?? "")) return false;
  const channel = context.channel ?? context.messageProvider;
  if (channel ? LOCAL_CHANNELS.has(channel) : !context.senderId) return true;
  const owners = config?.commands?.ownerAllowFrom ?? [];
  return Boolean(context.senderId) && owners.includes(`${channel}:${context.senderId}`);
}

function lastReply(messages = []) {
  const content = messages.findLast((message) => message?.role === "assistant")?.content ?? "";
  return Array.isArray(content) ? content.map((block) => block.text ?? "").join("\n") : content;
}

const sessionOf = (context) => context.sessionId ?? context.sessionKey;

export default {
  id: "memorykit",
  register(api) {
    // OpenClaw shows our text for one turn, and the hook gives each memory once: so it is kept here.
    const given = new Map();
    const askFor = (name, context, more) =>
      ask({
        hook_event_name: name,
        session_id: sessionOf(context),
        cwd: context.workspaceDir,
        owner_direct_chat: true,
        ...more,
      });

    api.on("before_prompt_build", async (event, context) => {
      if (!isOwnersDirectChat(context, api.config)) return undefined;
      const prompt = event.currentUserMessage ?? event.prompt;
      const session = sessionOf(context);
      // After a restart, or a chat that grew too long, the hook is told to start over.
      if (!given.has(session)) await askFor("PreCompact", context);
      const added = await askFor("UserPromptSubmit", context, {
        prompt,
        last_assistant_message: lastReply(event.messages),
      });
      const earlier = given.get(session) ?? "";
      given.delete(session);
      if (earlier.length < KEPT_CHARACTERS) given.set(session, earlier + added);
      if (given.size > KEPT_SESSIONS) given.delete(given.keys().next().value);
      const text = (earlier && `Given with earlier prompts:\n${earlier}\n`) + added;
      return text ? { prependContext: text } : undefined;
    });

    api.on("before_compaction", (_event, context) => {
      given.delete(sessionOf(context));
    });
  },
};
