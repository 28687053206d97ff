//! What to paste into each common MCP client.

use pterm_proto::home::Home;
use serde_json::json;

/// Codex starts a server with hardly any variables. These are what commands most often miss.
const CODEX_VARIABLES: [&str; 16] = [
    "SSH_AUTH_SOCK",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "EDITOR",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "DOCKER_HOST",
    "KUBECONFIG",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];

/// The set-up for a server that is started as `argv`.
pub fn print_config(argv: &[String]) -> String {
    // Clients strip the environment, and the agent must meet the same daemon as the user.
    let home = Home::locate().ok().filter(|home| home.custom);
    let prefix = home.map(|home| ["env".into(), format!("PTERM_HOME={}", home.runtime.display())]);
    let argv: Vec<String> = prefix.into_iter().flatten().chain(argv.iter().cloned()).collect();

    let line = shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_default();
    let server = json!({"command": argv.first(), "args": argv.get(1..)});
    // Cursor starts a server that is set up for all projects in the home directory.
    let is_local = !argv.iter().any(|word| word == "--host");
    let in_project = argv.iter().skip(1).map(String::as_str);
    let in_project = in_project.chain(["--cwd", "${workspaceFolder}"].into_iter().filter(|_| is_local));
    let in_project = json!({"command": argv.first(), "args": Vec::from_iter(in_project)});
    // JSON's strings and arrays are also TOML's.
    let codex = format!(
        "[mcp_servers.pterm]\ncommand = {}\nargs = {}\nenv_vars = {}\n\
         # Without the next line `codex exec` cancels every call. With it, Codex runs commands in pterm unasked.\n\
         default_tools_approval_mode = \"approve\"",
        server["command"],
        server["args"],
        json!(CODEX_VARIABLES)
    );
    let sections = [
        ("Claude Code: run", format!("claude mcp add --scope user pterm -- {line}")),
        ("Codex (~/.codex/config.toml)", codex),
        (
            "Codex, to be asked before each call and pass on no variables: run this instead",
            format!("codex mcp add pterm -- {line}"),
        ),
        (
            "Claude Desktop (claude_desktop_config.json), Gemini CLI (~/.gemini/settings.json)",
            json!({"mcpServers": {"pterm": server}}).to_string(),
        ),
        ("Cursor (~/.cursor/mcp.json)", json!({"mcpServers": {"pterm": in_project}}).to_string()),
        ("VS Code (.vscode/mcp.json)", json!({"servers": {"pterm": server}}).to_string()),
        ("Zed (settings.json)", json!({"context_servers": {"pterm": server}}).to_string()),
        (
            "OpenCode (opencode.json)",
            json!({"mcp": {"pterm": {"type": "local", "command": argv}}}).to_string(),
        ),
    ];
    sections.map(|(clients, setup)| format!("# {clients}\n{setup}\n")).join("\n")
}
