use pterm_proto::Client;
use pterm_proto::request::{Program, Run, Start};

#[tokio::main(flavor = "current_thread")]
pub async fn main() -> pterm_proto::Result<()> {
    let client = Client::connect().await?;
    let command = Start::default().program(Program::Script("echo hello; exit 3".into()));
    let result = client.ask(Run::default().start(command)).await?;
    println!("status {:?}, output {:?}", result.exit_code, result.output);
    Ok(())
}
