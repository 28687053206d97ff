//! `pterm mcp`.

use std::path::PathBuf;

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
    /// Start programs in this directory, unless the agent names another
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, conflicts_with = "print_config")]
    cwd: Option<PathBuf>,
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
        // An editor with no project open leaves its placeholder as it is, and the server must still start.
        if let Some(dir) = &self.cwd
            && let Err(error) = std::env::set_current_dir(dir)
        {
            print::warning(&format!("cannot change to {dir:?}: {error}"));
        }
        let access = pterm_mcp::Access { read_only: self.read_only, scope: self.scope };
        pterm_mcp::serve_stdio(dialer, access).await.map(|()| 0)
    }
}
