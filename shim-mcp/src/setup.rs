//! What to paste into each common MCP client.

use pterm_proto::home::Home;
use serde_json::json;

/// The set-up for a server that is started as `argv`.
pub fn print_config(argv: &[String]) -> String {
    // Clients strip the environment, and the agent must meet the same daemon as the user.
    let home = Home::locate().ok().filter(|home| home.custom);
    let prefix = home.map(|home| ["env".into(), format!("PTERM_HOME={}", home.runtime.display())]);
    let argv: Vec<String> = prefix.into_iter().flatten().chain(argv.iter().cloned()).collect();

    let line = shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_default();
    let server = json!({"command": argv.first(), "args": argv.get(1..)});
    let sections = [
        ("Claude Code: run", format!("claude mcp add --scope user pterm -- {line}")),
        ("Codex: run", format!("codex mcp add pterm -- {line}")),
        (
            "Claude Desktop (claude_desktop_config.json), Cursor (~/.cursor/mcp.json), \
             Gemini CLI (~/.gemini/settings.json)",
            json!({"mcpServers": {"pterm": server}}).to_string(),
        ),
        ("VS Code (.vscode/mcp.json)", json!({"servers": {"pterm": server}}).to_string()),
        ("Zed (settings.json)", json!({"context_servers": {"pterm": server}}).to_string()),
        (
            "OpenCode (opencode.json)",
            json!({"mcp": {"pterm": {"type": "local", "command": argv}}}).to_string(),
        ),
    ];
    sections.map(|(clients, setup)| format!("# {clients}\n{setup}\n")).join("\n")
}
