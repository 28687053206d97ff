//! The commands that have a person's client show or ask something.

use pterm_proto::overview::Prompt;
use pterm_proto::overview::{Attached, Order};

use super::message::without_styles;
use super::run;
use crate::context::CommandContext;
use crate::error::Result;
use crate::state::is_control;
use crate::syntax::{Args, Statement, Word};
use crate::target::Expect;

pub async fn copy_mode(cx: &mut CommandContext, args: &Args) -> Result<()> {
    if args.has('q') {
        // Tools leave copy mode so that their keys reach the program, as they always do here.
        return cx.target(args, Expect::Pane).await.map(drop);
    }
    act_at_pane(cx, args, "scroll").await
}

pub async fn choose_tree(cx: &mut CommandContext, args: &Args) -> Result<()> {
    act_at_pane(cx, args, "choose").await
}

pub async fn display_panes(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let client = person(cx.client(args.value('t')).await?)?;
    cx.daemon.tell(client.id, Order::Command("pane-numbers".into())).await
}

/// In pterm a mode belongs to a client, so there must be one that has the pane in focus.
async fn act_at_pane(cx: &mut CommandContext, args: &Args, action: &str) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let client =
        cx.default_client(&spot.state, Some(&spot)).filter(|client| client.session == spot.pane().session);
    let client =
        client.ok_or_else(|| error!("no current client: in pterm a mode needs one that is in the pane"))?;
    cx.daemon.tell(person(client)?.id, Order::Command(action.into())).await
}

fn person(client: Attached) -> Result<Attached> {
    if is_control(&client) {
        Err(error!("a control client has no screen to show this on"))
    } else {
        Ok(client)
    }
}

pub async fn command_prompt(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let template = args.argument(0).unwrap_or_default();
    let default_label =
        template.split(' ').next().filter(|name| !name.is_empty()).map(|name| format!("({name})"));
    if args.value('p').is_some_and(|prompts| prompts.contains(',')) {
        bail!("pterm does not support more than one prompt");
    }
    let prompt = Prompt::default().single_key(args.has('1'));
    ask(cx, args, prompt, &default_label.unwrap_or(":".into()), &["--", &template]).await
}

pub async fn confirm(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let statements = run::parse_word(cx, &args.words[0]).await?;
    let name = run::prepare(cx, &statements)?.first().map_or("", |command| command.name());
    let (key, template) = (args.value('c').unwrap_or("y"), args.words[0].text());
    let answer = [if args.has('y') { "-yc" } else { "-c" }, key, "--", &template];
    ask(cx, args, Prompt::default().single_key(true), &format!("Confirm '{name}'? ({key}/n)"), &answer).await
}

/// The client will run `pterm-answer` with `answer_args` and what the person gave.
async fn ask(
    cx: &mut CommandContext,
    args: &Args,
    prompt: Prompt,
    label: &str,
    answer_args: &[&str],
) -> Result<()> {
    let client = person(cx.client(args.value('t')).await?)?;
    let spot = cx.daemon.state().await?.shown_by(&client);
    let label = cx.expand(args.value('p').unwrap_or(label), spot.as_ref()).await?;
    let initial = cx.expand_flag(args, 'I', spot.as_ref()).await?.unwrap_or_default();
    let command = super::bind::client_line(["pterm-answer"].iter().chain(answer_args).copied())?;
    cx.daemon
        .tell(
            client.id,
            Order::Prompt(prompt.label(without_styles(&label)).initial(initial).command(command)),
        )
        .await
}

/// Runs what a prompt was for. With `-c` it was a confirmation, which that key gives.
pub async fn answer(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (template, answer) = (&args.words[0], args.words[1].text());
    let statements = match args.value('c') {
        Some(key) if answer == key || (args.has('y') && answer.trim().is_empty()) => {
            run::parse_word(cx, template).await?
        }
        Some(_) => return Ok(()),
        None if matches!(&*template.text(), "" | "%%" | "%1") => run::parse_word(cx, &args.words[1]).await?,
        None => fill_in(&run::parse_word(cx, template).await?, &answer),
    };
    let commands = run::prepare(cx, &statements)?;
    run::commands(cx, &commands).await
}

/// Puts the answer into words that are already parsed, so that a quote in it stays text.
fn fill_in(statements: &[Statement], answer: &str) -> Vec<Statement> {
    let word = |word: &Word| match word {
        Word::Text(text) => Word::Text(text.replace("%%%", "%1").replace("%%", "%1").replace("%1", answer)),
        Word::Block(inner) => Word::Block(fill_in(inner, answer)),
    };
    statements.iter().map(|statement| Statement(statement.0.iter().map(word).collect())).collect()
}
