//! The command that takes up a program's work again: the config's `[resume]` table, and the agent CLIs.

use pterm_config::{Config, ResumeRule};
use pterm_proto::record;

record! {
    /// A command that was running when its session was lost.
    pub lenient struct Interrupted {
        /// The command line as it was given, where that is known.
        command: Option<String>,
        /// The program that it had in the foreground, with its arguments where those were kept.
        program: String,
        arguments: Vec<String>,
    }
}

/// How an agent CLI continues a conversation.
struct Agent {
    name: &'static str,
    /// The arguments that continue the directory's latest conversation, in each spelling.
    latest: &'static [&'static str],
    /// The arguments that let a person choose one.
    chooser: &'static str,
    /// The argument that goes before a conversation's id, then others that are followed by an id.
    by_id: &'static [&'static str],
    /// The arguments with which it does one task and exits.
    batch: &'static [&'static str],
    /// The options that carry over, without and with a value. Any other argument may be a prompt, which
    /// must not be sent again.
    switches: &'static [&'static str],
    options: &'static [&'static str],
}

const AGENTS: [Agent; 3] = [
    Agent {
        name: "claude",
        latest: &["--continue", "-c"],
        chooser: "--resume",
        by_id: &["--resume", "-r", "--session-id"],
        batch: &["-p", "--print", "mcp"],
        switches: &["--dangerously-skip-permissions", "--strict-mcp-config"],
        options: &["--model", "--permission-mode", "--settings", "--mcp-config", "--add-dir", "--agent"],
    },
    Agent {
        name: "codex",
        latest: &["resume --last"],
        chooser: "resume",
        by_id: &["resume"],
        batch: &["exec", "e", "review", "login", "mcp-server", "app-server"],
        switches: &[
            "--search",
            "--oss",
            "--no-alt-screen",
            "--yolo",
            "--dangerously-bypass-approvals-and-sandbox",
        ],
        options: &[
            "-m",
            "--model",
            "-p",
            "--profile",
            "-c",
            "--config",
            "-s",
            "--sandbox",
            "-a",
            "--ask-for-approval",
            "-C",
            "--cd",
            "--add-dir",
        ],
    },
    Agent {
        name: "gemini",
        latest: &["--resume latest", "-r latest"],
        chooser: "",
        by_id: &["--resume", "-r", "--session-id"],
        batch: &["-p", "--prompt"],
        switches: &["-s", "--sandbox", "-y", "--yolo"],
        options: &["-m", "--model", "--approval-mode", "--include-directories"],
    },
];

/// Whether a program of this name is started again.
pub fn has_rule(config: &Config, program: &str) -> bool {
    config.resume.get(program).map_or(agent(program).is_some(), |rule| *rule != ResumeRule::Never)
}

/// The command that resumes what was interrupted, if it is to be resumed.
pub fn command(
    config: &Config,
    Interrupted { command, program, arguments, .. }: &Interrupted,
) -> Option<String> {
    // A line that only starts the program says best how to find it. A longer one would do its other steps again.
    let words = command.as_deref().and_then(shlex::split).unwrap_or_default();
    let first = words.first().filter(|first| file_name(first) == program);
    let arguments = if arguments.is_empty() && first.is_some() { &words[1..] } else { arguments };
    let typed_name = command.as_deref().and_then(|command| command.split_whitespace().next());
    let name = typed_name.filter(|name| first.is_some() && file_name(name) == program).unwrap_or(program);
    let arguments = match config.resume.get(program) {
        Some(ResumeRule::Never) => return None,
        Some(ResumeRule::Command(command)) => return Some(command.clone()),
        Some(ResumeRule::Same) if first.is_some() => return command.clone(),
        Some(ResumeRule::Same) => arguments.iter().map(String::as_str).collect(),
        None => agent(program)?.continuing(arguments)?,
    };
    Some(format!("{name} {}", shlex::try_join(arguments).ok()?).trim_end().into())
}

/// For a command that continues an agent's latest conversation: that agent, and the command that lets
/// a person choose the conversation instead.
pub fn with_chooser(command: &str) -> Option<(&'static str, String)> {
    let agent = command.split_whitespace().find_map(|word| agent(file_name(word)))?;
    let padded = format!("{command} ");
    let latest =
        agent.latest.iter().map(|latest| format!(" {latest} ")).find(|latest| padded.contains(latest))?;
    let chooser = format!(" {} ", agent.chooser).replace("  ", " ");
    Some((agent.name, padded.replacen(&latest, &chooser, 1).trim_end().into()))
}

fn agent(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().find(|agent| agent.name == name)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl Agent {
    /// The arguments that continue the conversation of a run with these `arguments`.
    fn continuing<'a>(&self, arguments: &'a [String]) -> Option<Vec<&'a str>> {
        let (mut start, mut kept) = (Vec::from_iter(self.latest[0].split(' ')), Vec::new());
        let mut arguments = arguments.iter().map(String::as_str).peekable();
        while let Some(argument) = arguments.next() {
            let (option, attached) =
                argument.split_once('=').map_or((argument, None), |(option, value)| (option, Some(value)));
            if self.batch.contains(&option) {
                return None;
            } else if self.by_id.contains(&option) {
                let id = attached.or_else(|| arguments.next_if(|next| !next.starts_with('-')));
                start = id.map_or(start, |id| vec![self.by_id[0], id]);
            } else if self.options.contains(&option) && attached.is_none() {
                kept.extend([argument, arguments.next()?]);
            } else if self.options.contains(&option) || self.switches.contains(&option) {
                kept.push(argument);
            }
        }
        Some([start, kept].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `running` is the foreground program of the command `line`, with its arguments.
    fn resumed(config: &Config, line: &str, running: &str) -> Option<String> {
        let words = shlex::split(running).unwrap();
        let interrupted = Interrupted::default().command(line.to_owned()).program(&words[0]);
        command(config, &interrupted.arguments(&words[1..]))
    }

    #[test]
    fn an_agent_continues_with_its_settings_and_without_its_prompt() {
        for (line, wanted) in [
            ("claude", Some("claude --continue")),
            ("claude 'fix it' --permission-mode plan", Some("claude --continue --permission-mode plan")),
            ("claude --session-id 4f2a --model opus", Some("claude --resume 4f2a --model opus")),
            ("claude --resume", Some("claude --continue")),
            ("claude -p 'fix it'", None),
            ("codex -p work 'fix it'", Some("codex resume --last -p work")),
            ("codex resume --last", Some("codex resume --last")),
            ("codex resume 4f2a", Some("codex resume 4f2a")),
            ("codex exec 'fix it'", None),
            ("gemini -i 'fix it' -s", Some("gemini --resume latest -s")),
            ("make", None),
        ] {
            assert_eq!(resumed(&Config::default(), line, line).as_deref(), wanted, "{line}");
        }
        assert_eq!(resumed(&Config::default(), "~/bin/claude", "claude").unwrap(), "~/bin/claude --continue");
    }

    #[test]
    fn the_config_decides_before_the_defaults() {
        let rules = [
            ("nvim", ResumeRule::Same),
            ("claude", ResumeRule::Never),
            ("codex", ResumeRule::Command("c".into())),
        ];
        let config =
            Config { resume: rules.map(|(name, rule)| (name.into(), rule)).into(), ..Config::default() };
        assert_eq!(resumed(&config, "nvim *.rs", "nvim a.rs").unwrap(), "nvim *.rs");
        assert_eq!(resumed(&config, "git pull && nvim 'a b'", "nvim 'a b'").unwrap(), "nvim 'a b'");
        assert_eq!(resumed(&config, "codex", "codex").unwrap(), "c");
        assert_eq!(resumed(&config, "claude", "claude"), None);
    }

    #[test]
    fn only_a_command_for_the_latest_conversation_has_a_chooser() {
        let chooser = |command| with_chooser(command).map(|(_, command)| command);
        assert_eq!(chooser("/bin/claude -c --model opus").unwrap(), "/bin/claude --resume --model opus");
        assert_eq!(chooser("codex resume --last").unwrap(), "codex resume");
        assert_eq!(chooser("gemini --resume latest -s").unwrap(), "gemini -s");
        assert_eq!([chooser("claude --resume 4f2a"), chooser("wget -c file")], [None, None]);
    }
}
