export default function (pi) {
  for (const [name, server] of Object.entries(given.servers)) pi.registerMcpServer(name, server);
  pi.on("resources_discover", () => ({ skillPaths: given.skillPaths, promptPaths: given.promptPaths }));
  pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt}\n\n${given.instructions}` }));
}
