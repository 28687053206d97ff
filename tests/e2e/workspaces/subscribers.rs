//! The requests behind attach, the page and the tmux front end, sent as those send them.

use std::sync::Arc;

use pterm_proto::home::Home;
use pterm_proto::intent::{Beside, Edit, NewWorkspace, Operation, Place, Respawn, Slot, Spawn, Target};
use pterm_proto::overview::{Attach, Destination, Order, Overview, Subscribe, Survey, Switch, Tell, Update};
use pterm_proto::peer::{Identity, Kind};
use pterm_proto::reply::Reply;
use pterm_proto::request::{Program, Request, Start};
use pterm_proto::view::{Feed, View};
use pterm_proto::{Call, Client, ErrorCode, Local, Size};

use super::{outline, run, size};
use crate::harness::{DEADLINE, Pterm, wait_for_eq};

fn connect(pterm: &Pterm, identity: Identity) -> Client {
    Client::new(Arc::new(Local::new(Home::at(&pterm.dir), None)), identity)
}

fn edit(name: &str, operation: Operation) -> Edit {
    Edit::default().target(Target::Session(name.into())).operation(operation)
}

fn script(text: &str) -> Start {
    Start::default().program(Program::Argv(["sh", "-c", text].map(Into::into).into()))
}

/// A subscription, and the overview that its updates add up to.
struct Mirror {
    client: Client,
    call: Call,
    overview: Overview,
}

impl Mirror {
    async fn new(client: Client, request: impl Into<Request>) -> Self {
        let call = client.call(request).await.unwrap();
        let mut mirror = Self { client, call, overview: Overview::default() };
        assert!(mirror.next().await.whole);
        mirror
    }

    async fn attach(pterm: &Pterm, name: &str, cols: u16, rows: u16) -> Self {
        let to = Destination::Name { name: name.into(), create: false };
        let client = connect(pterm, Identity::default().kind(Kind::Person));
        Self::new(client, Attach::default().to(to).size(Size { cols, rows })).await
    }

    async fn reply(&mut self) -> Reply {
        tokio::time::timeout(DEADLINE, self.call.next()).await.expect("a reply in time").unwrap().unwrap()
    }

    async fn next(&mut self) -> Update {
        let Reply::Update(update) = self.reply().await else { panic!("not an update") };
        self.overview.apply((*update).clone());
        *update
    }

    /// Takes updates until the client's focus is on the session of this name.
    async fn until_on(&mut self, name: &str) {
        let focus =
            |overview: &Overview| Some(overview.session(overview.own_client()?.session)?.name.clone());
        while focus(&self.overview).as_deref() != Some(name) {
            self.next().await;
        }
    }

    /// Types into a view of the session, and returns when the daemon has read that.
    async fn type_in(&self, name: &str, text: &str) {
        let mut view = self.client.call(View::default().session(name)).await.unwrap();
        view.next().await.unwrap();
        view.feeder().send(Feed::Input(text.into())).await.unwrap();
        self.client.ask(Survey::default()).await.unwrap();
    }
}

#[tokio::test]
async fn a_subscriber_gets_only_what_changed_and_ends_up_with_what_a_survey_gives() {
    let pterm = Pterm::new();
    run(&pterm, &["new a --workspace w -- cat", "new b --workspace w -- cat", "new gone --exit -- true"]);
    let mut mirror = Mirror::new(connect(&pterm, Identity::default()), Subscribe::default()).await;
    let version =
        mirror.client.ask(edit("b", Operation::RenameWindow(Some("new".into())))).await.unwrap().version;
    while mirror.overview.version < version {
        let update = mirror.next().await;
        assert!(!update.whole && update.changed.workspaces.is_empty() && update.changed.windows.len() < 2);
    }
    assert_eq!(mirror.overview.windows[1].name.as_deref(), Some("new"));

    run(&pterm, &["rm gone", "kill a", r"split b -- sh -c 'printf \\033]2\;mine\\007; cat'"]);
    let names = |overview: &Overview| {
        Vec::from_iter(overview.sessions.iter().map(|it| format!("{}{}", it.name, it.title)))
    };
    while names(&mirror.overview) != ["a", "b", "b.2mine"] {
        mirror.next().await;
    }
    let survey = mirror.client.ask(Survey::default()).await.unwrap();
    assert_eq!((mirror.overview.workspaces, mirror.overview.windows), (survey.workspaces, survey.windows));
}

#[tokio::test]
async fn all_panes_follow_whoever_typed_last_and_two_clients_show_different_windows() {
    let pterm = Pterm::new();
    run(
        &pterm,
        &["new a --workspace w -- cat", "split a --name b --share 25% -- cat", "new c --workspace w -- cat"],
    );
    let mut large = Mirror::attach(&pterm, "w", 200, 50).await;
    let mut small = Mirror::attach(&pterm, "w", 80, 24).await;
    assert_eq!([size(&pterm, "a"), size(&pterm, "b")], ["59x24", "20x24"]);
    large.type_in("a", "x").await;
    assert_eq!([size(&pterm, "a"), size(&pterm, "b")], ["149x50", "50x50"]);

    large.client.ask(Switch::default().to(Destination::WindowBy(1))).await.unwrap();
    large.until_on("c").await;
    assert_eq!([size(&pterm, "b"), size(&pterm, "c")], ["20x24", "200x50"]);
    small.client.ask(Tell::default().order(Order::Redraw)).await.unwrap();
    while let Reply::Update(update) = small.reply().await {
        small.overview.apply(*update);
    }
    assert_eq!(small.overview.own_client().unwrap().session.0, 1);

    // A script moves those who show the current window, and a window's end moves all who show it.
    pterm.ok(&["pane", "focus", "b"]);
    large.until_on("b").await;
    pterm.ok(&["window", "kill", "b"]);
    small.until_on("c").await;
    large.until_on("c").await;
}

#[tokio::test]
async fn a_new_window_takes_its_client_along_and_last_goes_back() {
    let pterm = Pterm::new();
    run(&pterm, &["new a --workspace one -- cat", "new b --workspace two -- cat"]);
    let mut person = Mirror::attach(&pterm, "one", 80, 24).await;
    let spawn =
        Spawn::default().place(Place::Window(Slot::default())).name("c".to_owned()).start(script("cat"));
    person.client.ask(spawn.focus(true)).await.unwrap();
    person.until_on("c").await;
    for (to, name) in [
        (Destination::LastWindow, "a"),
        (Destination::WindowIndex(1), "c"),
        (Destination::WorkspaceBy(-1), "b"),
        (Destination::LastWorkspace, "c"),
        (Destination::Back, "b"),
    ] {
        assert_eq!(person.client.ask(Switch::default().to(to)).await.unwrap().name, name);
    }
    let missing = person.client.ask(Switch::default().to(Destination::WindowIndex(7))).await.unwrap_err();
    assert_eq!(missing.message, "no window 7");
}

#[tokio::test]
async fn synchronized_input_reaches_every_pane_of_the_window_and_no_other() {
    let pterm = Pterm::new();
    run(
        &pterm,
        &["new a --workspace w -- cat", "split a -- cat", "new c --workspace w -- cat", "window sync a"],
    );
    let person = Mirror::attach(&pterm, "a", 80, 24).await;
    person.type_in("a", "both\r").await;
    pterm.ok(&["window", "sync", "a", "--off"]);
    person.type_in("a.2", "one\r").await;
    pterm.wait_for_history("a.2", "one\none");
    wait_for_eq(|| pterm.ok(&["read", "a"]), "both\nboth\n");
    assert!(pterm.ok(&["read", "a.2"]).starts_with("both\n") && pterm.ok(&["read", "c"]).is_empty());
}

#[tokio::test]
async fn a_page_sizes_a_whole_window_through_the_view_of_one_pane() {
    let pterm = Pterm::new();
    run(&pterm, &["new a --workspace w -- cat", "split a -- cat"]);
    let page = connect(&pterm, Identity::default().kind(Kind::Web));
    let view = View::default().session("a").size(Size { cols: 61, rows: 20 }).whole_window(true);
    let mut view = page.call(view).await.unwrap();
    view.next().await.unwrap();
    assert_eq!([size(&pterm, "a"), size(&pterm, "a.2")], ["30x20", "30x20"]);
    view.feeder().send(Feed::Size(Size { cols: 101, rows: 30 })).await.unwrap();
    assert_eq!(page.ask(Survey::default()).await.unwrap().clients, []);
    assert_eq!([size(&pterm, "a"), size(&pterm, "a.2")], ["50x30", "50x30"]);
}

#[tokio::test]
async fn a_respawned_pane_keeps_its_id_and_gets_the_variables_of_its_workspace() {
    let pterm = Pterm::new();
    pterm.ok(&["daemon", "start"]);
    let client = connect(&pterm, Identity::default());
    let new = NewWorkspace::default().name("w".to_owned()).env([("WORD".into(), Some("first".into()))]);
    let first = Spawn::default().place(Place::Workspace(new)).start(script("echo $WORD; cat"));
    let pane = client.ask(first).await.unwrap().pane.unwrap();
    pterm.wait_for_history("w", "first");
    client.ask(edit("w", Operation::SetVariable("WORD".into(), Some("second".into())))).await.unwrap();

    let respawn = Respawn::default().pane(Target::Pane(pane)).start(script("echo again $WORD; cat"));
    assert_eq!(client.ask(respawn.clone()).await.unwrap_err().code, ErrorCode::Busy);
    let broken = respawn.clone().kill(true).start(Start::default().cwd(Some("/no/such/place".into())));
    assert_eq!(client.ask(broken).await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(client.ask(respawn.kill(true)).await.unwrap().pane, Some(pane));
    assert!(pterm.wait_for_history("w", "again second").starts_with("first"));
}

#[tokio::test]
async fn read_only_scope_and_allow_hold_for_panes() {
    let pterm = Pterm::new().with_config("allow = ['cat']");
    run(
        &pterm,
        &[
            "new mine --workspace w -- cat",
            "new mine-2 --workspace w -- cat",
            "split mine-2 --name other -- cat",
        ],
    );
    let before = outline(&pterm);
    let beside =
        || Spawn::default().place(Place::Beside(Beside::default().pane(Target::Session("mine".into()))));
    let cat = Start::default().program(Program::Argv(vec!["cat".into()]));
    let (agent, plain) = (Identity::default().kind(Kind::Agent), Identity::default());
    let scoped = plain.clone().scope("mine*".to_owned());
    let refused: [(&Identity, Request); 10] = [
        (&plain.clone().read_only(true), edit("mine", Operation::KillPane).into()),
        (&agent, beside().start(script("true")).into()),
        (&agent, beside().start(cat.clone()).resume(Some("sh".into())).into()),
        (
            &agent,
            Respawn::default().pane(Target::Session("mine".into())).start(script("true")).kill(true).into(),
        ),
        (&agent, edit("mine", Operation::SetVariable("PATH".into(), Some(".".into()))).into()),
        (&agent, Tell::default().order(Order::Command("new".into())).into()),
        (&scoped, edit("mine-2", Operation::KillWindow).into()),
        (&scoped, edit("mine", Operation::KillWorkspace).into()),
        (&scoped, edit("mine", Operation::RenameWorkspace("x".into())).into()),
        (&scoped, beside().start(cat).name("outside".to_owned()).into()),
    ];
    for (identity, request) in refused {
        let mut call = connect(&pterm, identity.clone()).call(request.clone()).await.unwrap();
        assert_eq!(call.next().await.unwrap_err().code, ErrorCode::Denied, "{request:?}");
    }
    assert_eq!(outline(&pterm), before);

    let mut mirror = Mirror::new(connect(&pterm, scoped), Subscribe::default()).await;
    assert_eq!((mirror.overview.sessions.len(), mirror.overview.windows.len()), (2, 1));
    pterm.ok(&["rename", "other", "mine-3"]);
    while (mirror.overview.sessions.len(), mirror.overview.windows.len()) != (3, 2) {
        assert!(!mirror.next().await.whole);
    }
}

#[tokio::test]
async fn a_new_window_takes_its_client_along_from_a_session_in_no_window() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "loose", "--", "cat"]);
    let mut person = Mirror::attach(&pterm, "loose", 80, 24).await;
    assert_eq!(outline(&pterm).len(), 0);
    let spawn = Spawn::default().place(Place::Window(Slot::default())).name("new".to_owned());
    person.client.ask(spawn.start(script("cat")).focus(true)).await.unwrap();
    person.until_on("new").await;
}
