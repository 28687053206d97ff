//! Starts a shell so that it reads its usual files and then pterm's script. No dotfile is edited.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use super::script::ScriptVariables;
use super::stage::COMMAND_FILE;
use super::{Dialect, mark};
use crate::store::private;

/// How to start the program that `argv` named.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub arg0: OsString,
    pub args: Vec<OsString>,
    /// Variables to add. The script puts back what they replace.
    pub env: Vec<(OsString, OsString)>,
}

/// Writes the script into `dir` and says how to start the shell with it.
///
/// With `login` the shell reads its login files. `env` is what it will inherit.
pub fn launch(
    dialect: Dialect,
    argv: &[OsString],
    login: bool,
    dir: &Path,
    key: &str,
    env: &[(OsString, OsString)],
) -> io::Result<Launch> {
    let (Some(arg0), Some(mut options)) = (argv.first(), Invocation::parse(dialect, argv)) else {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not an interactive shell"));
    };
    options.login |= login;
    let mut launch = Launch { arg0: arg0.clone(), ..Launch::default() };
    let (file, suffix) = (dir.join(COMMAND_FILE), mark::suffix(None, key));
    let settings = ScriptVariables {
        suffix: &suffix,
        file: Some(&file),
        profile: options.login && !options.no_profile,
        rc: !options.no_rc,
        rcfile: options.rc_file.as_deref(),
        ..ScriptVariables::default()
    };
    let script = |name: &str| {
        let path = dir.join(name);
        private::write(&path, &settings.script(dialect)).map(|()| path)
    };
    let inherited =
        |name: &str| env.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value.clone());
    let mut replace = |name: &str, value: OsString| {
        launch.env.push((name.into(), value));
        launch.env.extend(inherited(name).map(|old| (format!("__PTERM_{name}").into(), old)));
    };

    let own: Vec<OsString> = match dialect {
        Dialect::Bash => {
            let script = script("init.bash")?;
            if options.login || options.no_rc || inherited("POSIXLY_CORRECT").is_some() {
                // These ignore `--rcfile`. In POSIX mode bash reads `$ENV` and nothing else.
                replace("ENV", unexpandable(&script));
                vec!["--posix".into()]
            } else {
                vec!["--rcfile".into(), script.into()]
            }
        }
        Dialect::Zsh => {
            script(".zshenv")?;
            replace("ZDOTDIR", dir.into());
            Vec::new()
        }
        Dialect::Fish => {
            let script = script("init.fish")?;
            vec!["--init-command".into(), OsString::from_vec([b"source ", &*dialect.word(script)].concat())]
        }
        Dialect::Posix => {
            replace("ENV", unexpandable(&script("init.sh")?));
            Vec::new()
        }
    };
    // `sh` is left to read its profiles from the script, since they may point `$ENV` elsewhere.
    let login = (options.login && dialect != Dialect::Posix).then(|| "-l".into());
    launch.args = own.into_iter().chain(login).chain(options.others).collect();
    Ok(launch)
}

/// Escapes a path for `ENV`, whose value shells expand as if it stood in double quotes.
fn unexpandable(path: &Path) -> OsString {
    let escape = |&byte: &u8| b"$`\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
    OsString::from_vec(path.as_os_str().as_bytes().iter().flat_map(escape).collect())
}

/// The options that a shell was given.
#[derive(Default)]
pub(super) struct Invocation {
    login: bool,
    no_profile: bool,
    no_rc: bool,
    rc_file: Option<OsString>,
    /// The options that do not concern the start-up files.
    others: Vec<OsString>,
}

impl Invocation {
    /// `None` unless every option is known to leave the shell interactive and open to the script.
    pub(super) fn parse(dialect: Dialect, argv: &[OsString]) -> Option<Self> {
        use Dialect::{Bash, Fish, Posix, Zsh};
        let mut options = Self::default();
        let mut words = argv.iter().skip(1);
        while let Some(word) = words.next() {
            match (dialect, word.to_str()?) {
                (_, "--login") => options.login = true,
                (Zsh | Fish, "--interactive") => {}
                (Bash, "--noprofile") => options.no_profile = true,
                (Bash, "--norc") | (Zsh, "--no-rcs" | "--norcs") => options.no_rc = true,
                (Bash, "--rcfile" | "--init-file") => options.rc_file = Some(words.next()?.clone()),
                (Zsh, "--no-globalrcs") | (Fish, "--no-config" | "--private") => {
                    options.others.push(word.clone())
                }
                (Bash | Zsh | Posix, "-o" | "+o") | (Bash, "-O" | "+O") | (Fish, "-C" | "--init-command") => {
                    options
                        .others
                        .extend([word.clone(), words.next().filter(|name| *name != "posix")?.clone()]);
                }
                (_, letters) => {
                    for letter in letters.strip_prefix('-').filter(|letters| !letters.is_empty())?.chars() {
                        match (dialect, letter) {
                            (_, 'i') => {}
                            (_, 'l') => options.login = true,
                            (Zsh, 'f') => options.no_rc = true,
                            (Zsh, 'd') | (Fish, 'N' | 'P') => {
                                options.others.push(format!("-{letter}").into())
                            }
                            _ => return None,
                        }
                    }
                }
            }
        }
        Some(options)
    }
}
