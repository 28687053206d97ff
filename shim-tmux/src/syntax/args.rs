//! A command's flags and arguments, read by the rules in its usage line.

use std::ops::RangeInclusive;

use pterm_proto::compact::Sort;

use super::Word;
use crate::error::Result;

/// A usage line such as `[-ab] [-t target] key [command ...]`, which is also the command's grammar.
#[derive(Clone, Copy)]
pub struct Usage(pub &'static str);

impl Usage {
    /// Each flag, and whether it takes a value.
    pub fn flags(self) -> impl Iterator<Item = (char, bool)> {
        self.0.split("[-").skip(1).flat_map(|group| {
            let (letters, rest) = group.split_at(group.find([' ', ']']).unwrap_or(group.len()));
            letters.chars().map(|letter| (letter, rest.starts_with(' ')))
        })
    }

    /// How many arguments may follow the flags.
    fn arguments(self) -> RangeInclusive<usize> {
        let mut rest = self.0;
        while rest.starts_with("[-") {
            rest = rest.split_once(']').map_or("", |(_, rest)| rest.trim_start());
        }
        let required = rest.split_whitespace().take_while(|word| !word.starts_with(['[', '.'])).count();
        required..=if rest.contains("...") { usize::MAX } else { rest.split_whitespace().count() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Args {
    flags: Vec<(char, Option<String>)>,
    pub words: Vec<Word>,
}

impl Args {
    /// `refused` holds the flags that tmux has and pterm does not. Errors do not name the command.
    pub fn parse(usage: Usage, refused: &str, words: &[Word]) -> Result<Self> {
        let (mut flags, mut words) = (Vec::new(), words.iter().peekable());
        let is_flags =
            |word: &&Word| matches!(word, Word::Text(text) if text.starts_with('-') && text != "-");
        while let Some(Word::Text(cluster)) = words.next_if(is_flags) {
            if cluster == "--" {
                break;
            }
            for (at, letter) in cluster.char_indices().skip(1) {
                match usage.flags().find(|(known, _)| *known == letter) {
                    Some((_, false)) => flags.push((letter, None)),
                    Some((_, true)) => {
                        let joined = Some(&cluster[at + 1..]).filter(|rest| !rest.is_empty());
                        let value = joined.map(Into::into).or_else(|| words.next().map(Word::text));
                        flags.push((
                            letter,
                            Some(value.ok_or_else(|| error!("-{letter} expects an argument"))?),
                        ));
                        break;
                    }
                    None if refused.contains(letter) => bail!("pterm does not support -{letter}"),
                    None if letter.is_ascii_alphanumeric() => bail!("unknown flag -{letter}"),
                    None => bail!("invalid flag -{letter}"),
                }
            }
        }
        let (words, allowed) = (words.cloned().collect::<Vec<_>>(), usage.arguments());
        if words.len() < *allowed.start() {
            bail!("too few arguments (need at least {})", allowed.start());
        } else if words.len() > *allowed.end() {
            bail!("too many arguments (need at most {})", allowed.end());
        }
        Ok(Self { flags, words })
    }

    pub fn has(&self, flag: char) -> bool {
        self.flags.iter().any(|(letter, _)| *letter == flag)
    }

    pub fn count(&self, flag: char) -> usize {
        self.flags.iter().filter(|(letter, _)| *letter == flag).count()
    }

    /// The first of `flags` that was given.
    pub fn first_of(&self, flags: &str) -> Option<char> {
        flags.chars().find(|flag| self.has(*flag))
    }

    /// The last value of a flag.
    pub fn value(&self, flag: char) -> Option<&str> {
        self.values(flag).last()
    }

    pub fn values(&self, flag: char) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |(letter, _)| *letter == flag).filter_map(|(_, value)| value.as_deref())
    }

    pub fn argument(&self, index: usize) -> Option<String> {
        self.words.get(index).map(Word::text)
    }

    pub fn arguments(&self) -> Vec<String> {
        self.words.iter().map(Word::text).collect()
    }

    /// These arguments with one more flag, for a command that is another's short form.
    pub fn with(&self, flag: char) -> Self {
        let mut args = self.clone();
        args.flags.push((flag, None));
        args
    }

    pub fn with_value(mut self, flag: char, value: String) -> Self {
        self.flags.push((flag, Some(value)));
        self
    }

    pub fn without(&self, flag: char) -> Self {
        let mut args = self.clone();
        args.flags.retain(|(letter, _)| *letter != flag);
        args
    }

    /// The arguments in the order in which tmux prints them: switches, flags with values, and the rest.
    pub fn canonical(&self) -> Vec<Word> {
        let mut flags = self.flags.clone();
        flags.order_by_key(|(letter, _)| *letter);
        let switches: String = flags.iter().filter(|(_, value)| value.is_none()).map(|flag| flag.0).collect();
        let mut texts = Vec::from_iter((!switches.is_empty()).then(|| format!("-{switches}")));
        texts.extend(
            flags.into_iter().filter_map(|(letter, value)| Some([format!("-{letter}"), value?])).flatten(),
        );
        let looks_like_flag = self.argument(0).is_some_and(|first| first.len() > 1 && first.starts_with('-'));
        texts.extend(looks_like_flag.then(|| "--".into()));
        texts.into_iter().map(Word::Text).chain(self.words.iter().cloned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::join;
    use super::*;

    fn parse(line: &str) -> String {
        let words: Vec<_> = line.split(' ').map(|word| Word::Text(word.into())).collect();
        let args = Args::parse(Usage("[-pqv] [-S start] [-t target] name [value]"), "Z", &words);
        args.map_or_else(|error| error.0, |args| join(&args.canonical(), " "))
    }

    #[test]
    fn flags_may_be_clustered_joined_and_repeated() {
        assert_eq!(parse("-vpS - -t=a -qt b x"), "-pqv -S - -t =a -t b x");
        assert_eq!(parse("-- -x -p"), "-- -x -p");
        assert_eq!(parse("x -p"), "x -p");
    }

    #[test]
    fn a_bad_flag_or_count_is_named() {
        assert_eq!(parse("-z x"), "unknown flag -z");
        assert_eq!(parse("-Z x"), "pterm does not support -Z");
        assert_eq!(parse("-t"), "-t expects an argument");
        assert_eq!(parse("-p"), "too few arguments (need at least 1)");
        assert_eq!(parse("a b c"), "too many arguments (need at most 2)");
    }
}
