//! `bind-key`, `unbind-key` and `list-keys`.

use std::collections::BTreeMap;

use pterm_proto::compact;
use pterm_proto::tmux::{Binding, Change, EntryKey, Owner, Question, Table, TmuxAnswer, Value};
use pterm_proto::unexpected_reply;

use super::run;
use crate::context::CommandContext;
use crate::error::Result;
use crate::keys;
use crate::syntax::{Args, Statement, Word, join, quote, split_words, to_argv};

/// pterm's default keys after the prefix that do what one of tmux's commands does.
const DEFAULTS: &str = "\
Space next-layout
! break-pane
\" split-window
% split-window -h
( switch-client -p
) switch-client -n
: command-prompt
; last-pane
L switch-client -l
[ copy-mode
] paste-buffer -p
c new-window
d detach-client
l last-window
n next-window
o select-pane -t :.+
p previous-window
q display-panes
s choose-tree
w choose-tree
z resize-pane -Z
{ swap-pane -U
} swap-pane -D
Up select-pane -U
Down select-pane -D
Left select-pane -L
Right select-pane -R";

/// pterm's other default keys, which `unbind-key -a` must also take away.
const OTHER_DEFAULTS: &str = "$ & , . ? a f x 0 1 2 3 4 5 6 7 8 9 PPage C-Up C-Down C-Left C-Right";

const DEFAULT_TABLES: [&str; 4] = ["prefix", "root", "copy-mode", "copy-mode-vi"];

pub fn table(args: &Args) -> &str {
    args.value('T').unwrap_or(if args.has('n') { "root" } else { "prefix" })
}

pub fn key(word: &Word) -> Result<String> {
    keys::canonical(&word.text())
        .filter(|key| key != "None")
        .ok_or_else(|| error!("unknown key: {}", word.text()))
}

/// The line by which an attached client runs the front end with these arguments.
pub fn client_line<'a>(argv: impl IntoIterator<Item = &'a str>) -> Result<String> {
    shlex::try_join(["tmux"].into_iter().chain(argv)).map_err(|_| error!("a command cannot hold a NUL byte"))
}

/// The bindings by table and key, with the defaults that are still in force.
async fn bindings(cx: &CommandContext) -> Result<BTreeMap<(String, String), Binding>> {
    let TmuxAnswer::Bindings(stored) = cx.daemon.query(Question::Bindings).await? else {
        return Err(unexpected_reply().into());
    };
    let defaults = DEFAULTS.lines().filter_map(|line| line.split_once(' '));
    let mut all: BTreeMap<_, _> = compact::collect(
        defaults.map(|(key, command)| (("prefix".into(), key.into()), Binding::default().commands(command))),
    );
    for (EntryKey { table, name, .. }, value) in stored {
        match (table, value) {
            (Table::Keys(table), Value::Binding(binding)) => all.insert((table, name), binding),
            (Table::Keys(table), _) => all.remove(&(table, name)),
            _ => None,
        };
    }
    Ok(all)
}

pub async fn bind(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (table, key) = (table(args).to_owned(), key(&args.words[0])?);
    let statements = match &args.words[1..] {
        [] => Vec::new(),
        [word] => run::parse_word(cx, word).await?,
        words => split_words(words.iter().cloned()),
    };
    let statements: Vec<Statement> =
        run::prepare(cx, &statements)?.iter().map(|command| command.statement()).collect();
    let binding = if statements.is_empty() {
        // With no command, only the note and the flag of a binding change.
        let old = bindings(cx).await?.remove(&(table.clone(), key.clone()));
        let Some(old) = old.filter(|old| !old.line.is_empty()) else { return Ok(()) };
        old
    } else {
        let line = client_line(to_argv(&statements).iter().map(String::as_str))?;
        Binding::default().commands(join(&statements, " \\; ")).line(line)
    };
    let (repeat, note) = (args.has('r') || binding.repeat, args.value('N').map(String::from));
    let binding = binding.clone().repeat(repeat).note(note.or(binding.note));
    cx.daemon.put(Owner::Set, Table::Keys(table), &key, Some(Value::Binding(binding))).await
}

pub async fn unbind(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (table, all) = (table(args), bindings(cx).await?);
    let bound = all.keys().filter(|(own, _)| own == table).map(|(_, key)| key.clone());
    let keys = match (args.has('a'), args.words.first()) {
        _ if !DEFAULT_TABLES.contains(&table) && bound.clone().next().is_none() => {
            Err(error!("table {table} doesn't exist"))
        }
        (true, Some(_)) => Err(error!("key given with -a")),
        (true, None) => {
            Ok(bound.chain(OTHER_DEFAULTS.split(' ').filter(|_| table == "prefix").map(Into::into)).collect())
        }
        (false, Some(word)) => key(word).map(|key| vec![key]),
        (false, None) => Err(error!("missing key")),
    };
    let keys: Vec<String> = if args.has('q') { keys.unwrap_or_default() } else { keys? };
    let entry = |key| (EntryKey::new(Owner::Set, Table::Keys(table.into()), key), Some(Value::Removed));
    Ok(cx.daemon.change(Change::Put(keys.into_iter().map(entry).collect())).await?)
}

pub async fn list(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let only = args.words.first().map(key).transpose()?;
    let mut all = bindings(cx).await?;
    all.retain(|(table, _), _| args.value('T').is_none_or(|wanted| wanted == table));
    if let Some(table) = args.value('T').filter(|table| all.is_empty() && !DEFAULT_TABLES.contains(table)) {
        bail!("table {table} doesn't exist");
    }
    all.retain(|(_, key), _| only.as_ref().is_none_or(|only| only == key));
    if let Some(key) = only.filter(|_| all.is_empty()) {
        bail!("unknown key: {key}");
    }
    let prefix = cx.daemon.state().await?.text_option(None, "prefix") + " ";
    let table_width = all.keys().map(|(table, _)| table.len()).max().unwrap_or(0);
    let key_width = all.keys().map(|(_, key)| quote(key).chars().count()).max().unwrap_or(0);
    let no_repeat = if all.values().any(|binding| binding.repeat) { "   " } else { "" };
    let line = |((table, key), Binding { commands, repeat, note, .. }): ((String, String), Binding)| {
        if !args.has('N') {
            let repeat = if repeat { "-r " } else { no_repeat };
            return Some(format!(
                "bind-key {repeat}-T {table:table_width$} {:key_width$} {commands}",
                quote(&key)
            ));
        }
        let before = args.value('P').unwrap_or(if table == "prefix" { &prefix } else { "" });
        Some(format!("{before}{key} {}", note.or(args.has('a').then_some(commands))?))
    };
    let count = if args.has('1') { 1 } else { usize::MAX };
    all.into_iter().filter_map(line).take(count).for_each(|line| cx.output.line(line));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_default_keys_are_those_of_the_config() {
        let names =
            DEFAULTS.lines().filter_map(|line| line.split(' ').next()).chain(OTHER_DEFAULTS.split(' '));
        let here: HashSet<_> = names.map(|name| keys::parse(name).unwrap().to_string()).collect();
        let defaults = pterm_config::ACTIONS.iter().flat_map(|action| action.default_keys());
        assert_eq!(here, defaults.map(|key| key.to_string()).collect());
    }
}
