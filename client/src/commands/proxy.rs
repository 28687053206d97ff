//! `pterm proxy`, which `--host` runs at the far end.

use pterm_proto::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Fail if no daemon runs
    #[arg(long)]
    no_start: bool,
}

impl Args {
    pub async fn run(self) -> Result<u8> {
        crate::remote::proxy(crate::context::binary(), !self.no_start).await.map(|()| 0)
    }
}
