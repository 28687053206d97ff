//! `pterm mcp`.

use pterm_proto::Result;

use crate::context::{Context, binary};
use crate::print;

const EXAMPLES: &str = "\
An MCP client starts this command.

Examples:
  claude mcp add --scope user pterm -- pterm mcp
  pterm mcp --scope 'agent-*' --print-config";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Let the agent only list and read
    #[arg(long)]
    read_only: bool,
    /// Let it see and make only sessions whose names match
    #[arg(long, value_name = "GLOB")]
    scope: Option<String>,
    /// Print the set-up for the common MCP clients, with these flags
    #[arg(long)]
    print_config: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let dialer = context.dialer()?;
        if self.print_config {
            let mut argv = vec![binary().to_string_lossy().into_owned()];
            argv.extend(context.host.iter().flat_map(|host| ["--host".into(), host.clone()]));
            argv.push("mcp".into());
            argv.extend(self.read_only.then(|| "--read-only".into()));
            argv.extend(self.scope.into_iter().flat_map(|scope| ["--scope".into(), scope]));
            return print::out(pterm_mcp::print_config(&argv)).map(|()| 0);
        }
        context.config();
        let options = pterm_mcp::Options { read_only: self.read_only, scope: self.scope };
        pterm_mcp::serve_stdio(dialer, options).await.map(|()| 0)
    }
}
