// Senders on these reach the gateway with its own credentials, so they are its operator.
const LOCAL_CHANNELS = new Set(["webchat", "tui", "cli"]);
const DIRECT_SESSION = /^agent:[^:]+:(main|([^:]+:){0,2}(direct|dm):[^:]+)$/;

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

export default {
  id: "memorykit",
  register(api) {
    const askFor = (name, context, more) =>
      ask({
        hook_event_name: name,
        session_id: context.sessionId ?? context.sessionKey,
        cwd: context.workspaceDir,
        owner_direct_chat: true,
        ...more,
      });

    api.on("before_prompt_build", async (event, context) => {
      if (!isOwnersDirectChat(context, api.config)) return undefined;
      const prompt = event.currentUserMessage ?? event.prompt;
      const text = await askFor("UserPromptSubmit", context, { prompt });
      return text ? { prependContext: text } : undefined;
    });

    api.on("before_compaction", async (_event, context) => {
      if (DIRECT_SESSION.test(context.sessionKey ?? "")) await askFor("PreCompact", context);
    });
  },
};
