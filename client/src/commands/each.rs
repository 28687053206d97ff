//! Sends one request for each of several sessions, and goes on after a failure.

use pterm_proto::compact::Sort;
use pterm_proto::request::Ask;
use pterm_proto::{Client, Error, ErrorCode, Result};
use tokio::task::JoinSet;

/// Requests run concurrently, because each kill may take its whole grace period.
const MAX_CONCURRENT: usize = 64;

/// Where the sessions' names came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Chosen {
    ByName,
    /// From a listing. A session that has finished or gone since then is not an error.
    FromList,
}

/// The answers in order, or one error that names every failure.
pub async fn ask<R>(client: &Client, requests: Vec<R>, chosen: Chosen) -> Result<Vec<R::Answer>>
where
    R: Ask<Answer: Send> + Send + 'static,
{
    let (mut calls, mut outcomes) = (JoinSet::new(), Vec::new());
    for (index, request) in requests.into_iter().enumerate() {
        if calls.len() == MAX_CONCURRENT {
            outcomes.extend(calls.join_next().await.and_then(Result::ok));
        }
        let client = client.clone();
        calls.spawn(async move { (index, client.ask(request).await) });
    }
    outcomes.extend(calls.join_all().await);
    outcomes.order_by_key(|(index, _)| *index);

    let (mut answers, mut failures) = (Vec::new(), Vec::<Error>::new());
    for (_, outcome) in outcomes {
        match outcome {
            Ok(answer) => answers.push(answer),
            Err(Error { code: ErrorCode::NotFound | ErrorCode::Finished, .. })
                if chosen == Chosen::FromList => {}
            Err(error) if failures.contains(&error) => {}
            Err(error) => failures.push(error),
        }
    }
    let failure = failures.into_iter().reduce(|all, next| all.code.because(format!("{all}; {next}")));
    failure.map_or(Ok(answers), Err)
}
