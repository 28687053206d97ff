//! Puts text in the system's clipboard through a program, for terminals that ignore OSC 52.

use std::process::Stdio;
use std::time::Duration;

use pterm_config::CopyCommand;
use pterm_proto::{ErrorCode, Result};
use tokio::io::AsyncWriteExt;

const COPY_TIMEOUT: Duration = Duration::from_secs(5);

/// The programs that are tried, each with the variable that shows that it has a clipboard to reach.
const PROGRAMS: [(&str, &str); 4] = [
    ("WAYLAND_DISPLAY", "wl-copy"),
    ("DISPLAY", "xclip -selection clipboard"),
    ("DISPLAY", "xsel --clipboard --input"),
    ("PATH", "pbcopy"),
];

/// The shell command that takes a copy on this machine, if there is one.
pub fn command(setting: &CopyCommand) -> Option<String> {
    let fits = |&(variable, command): &(&str, &str)| {
        let (program, path) =
            (command.split(' ').next().unwrap_or_default(), std::env::var_os("PATH").unwrap_or_default());
        std::env::var_os(variable).is_some_and(|value| !value.is_empty())
            && std::env::split_paths(&path).any(|directory| directory.join(program).is_file())
    };
    match setting {
        CopyCommand::Off => None,
        CopyCommand::Run(command) => Some(command.clone()),
        CopyCommand::Detect => PROGRAMS.into_iter().find(fits).map(|(_, command)| command.into()),
    }
}

pub async fn copy(command: &str, text: &str) -> Result<()> {
    let run = async {
        // These programs leave a child behind to hold the text, which must outlive us and keep no pipe of ours.
        let mut shell = tokio::process::Command::new("/bin/sh");
        shell
            .args(["-c", command])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = shell.spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // The status says more than a broken pipe would.
            let _ = input.write_all(text.as_bytes()).await;
        }
        child.wait().await
    };
    let problem = match tokio::time::timeout(COPY_TIMEOUT, run).await {
        Ok(Ok(status)) if status.success() => return Ok(()),
        Ok(Ok(status)) => format!("failed ({status})"),
        Ok(Err(error)) => format!("cannot run ({error})"),
        Err(_) => "does not end".into(),
    };
    Err(ErrorCode::Failed
        .because(format!("`{command}` {problem}: see copy_command in `pterm man pterm.toml`")))
}
