//! The name by which a person knows a program, which for an installed script is not its interpreter's.

use crate::resume::file_name;
use crate::sys::ProcessId;

const INTERPRETERS: [&str; 8] = ["node", "nodejs", "bun", "python", "ruby", "perl", "bash", "sh"];

pub fn name(process: ProcessId) -> Option<String> {
    // Node names its first thread, and with it the process.
    let name = process.name()?.replace("node-MainThread", "node");
    let arguments = if is_interpreter(&name) { process.arguments() } else { Vec::new() };
    Some(script_index(&arguments).map_or(name, |index| file_name(&arguments[index]).into()))
}

/// The arguments after the program's own name.
pub fn arguments(process: ProcessId) -> Vec<String> {
    let arguments = process.arguments();
    let first = script_index(&arguments).unwrap_or(0) + 1;
    arguments.into_iter().skip(first).collect()
}

fn is_interpreter(name: &str) -> bool {
    INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// Where an interpreter's arguments have an installed command: a path whose file name has no extension.
fn script_index(arguments: &[String]) -> Option<usize> {
    let interpreter = arguments.first().map(|path| file_name(path)).filter(|name| is_interpreter(name))?;
    let is_node_option = |argument: &&String| interpreter == "node" && argument.starts_with("--");
    let index = 1 + arguments[1..].iter().take_while(is_node_option).count();
    let script = arguments.get(index).filter(|path| path.contains('/') && !path.starts_with('-'))?;
    (!file_name(script).contains('.')).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_installed_command_replaces_its_interpreter() {
        for (line, index) in [
            ("node --no-warnings=DEP0040 /usr/bin/gemini -s", Some(2)),
            ("/usr/bin/python3.12 /usr/bin/aider", Some(1)),
            ("python3 tools/build.py", None),
            ("python3 -c a/b", None),
            ("bash --rcfile /run/rc", None),
            ("vim /usr/bin/gemini", None),
            ("node", None),
        ] {
            assert_eq!(script_index(&shlex::split(line).unwrap()), index, "{line}");
        }
    }
}
