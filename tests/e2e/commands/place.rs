//! Where a command runs: in one of the shells, or once on its own.

use std::ops::Deref;

use serde_json::Value;

use crate::harness::Pterm;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// The shell that `run -s` creates.
    Made,
    Bash,
    Zsh,
    Fish,
    Dash,
    OneShot,
}

impl Place {
    pub fn program(self) -> &'static str {
        match self {
            Self::Made | Self::Bash | Self::OneShot => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
            Self::Dash => "dash",
        }
    }

    /// The file under `HOME` that the shell reads when a person opens it.
    pub fn rc_file(self) -> &'static str {
        match self {
            Self::Made | Self::Bash | Self::OneShot => ".bashrc",
            Self::Zsh => ".zshrc",
            Self::Fish => ".config/fish/config.fish",
            Self::Dash => ".profile",
        }
    }

    /// One of two spellings of a command.
    pub fn spell<'a>(self, usual: &'a str, fish: &'a str) -> &'a str {
        if self == Self::Fish { fish } else { usual }
    }

    pub fn open(self) -> Shell {
        self.open_with("")
    }

    /// Opens it as a person's login shell named `s`, whose prompt is `$ ` unless `rc` changes that.
    pub fn open_with(self, rc: &str) -> Shell {
        let pterm = Pterm::new().with_env("SHELL", self.program());
        let prompt = self.spell("PS1='$ '", "function fish_prompt; echo -n '$ '; end; set fish_greeting");
        pterm.write(self.rc_file(), format!("{prompt}\n{rc}\n"));
        if !matches!(self, Self::Made | Self::OneShot) {
            pterm.ok(&["new", "s"]);
        }
        Shell { pterm, place: self }
    }
}

pub struct Shell {
    pterm: Pterm,
    place: Place,
}

impl Shell {
    /// The arguments that run `command` here.
    pub fn args<'a>(&self, flags: &[&'a str], command: &'a str) -> Vec<&'a str> {
        let run: &[&str] = if self.place == Place::OneShot { &["run"] } else { &["run", "-s", "s"] };
        [run, flags, &[command]].concat()
    }

    #[track_caller]
    pub fn reply(&self, flags: &[&str], command: &str) -> Value {
        self.json(&self.args(flags, command))
    }

    /// Asserts the command's whole output and its status.
    #[track_caller]
    pub fn gives(&self, command: &str, output: &str, status: i32) {
        let ran = self.run(&self.args(&[], command));
        assert!(ran.stdout == output && ran.code == status, "expected {output:.2000?} and {status}\n{ran}");
    }
}

impl Deref for Shell {
    type Target = Pterm;

    fn deref(&self) -> &Pterm {
        &self.pterm
    }
}
