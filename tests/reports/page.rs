//! The HTML page in Chromium.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{RunOutput, Sandbox};
use crate::{GATE, create_battery, create_certificate, render_report};

/// The JSON with which `script` replaces `page` in headless Chromium.
fn visit_page(sandbox: &Sandbox, page: &str, script: &str) -> Value {
    let page = format!("{page}<script type=module>{script}</script>");
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let find_browser = || names.iter().find_map(|name| which::which(name).ok());
    let browser = std::env::var_os("CHROMIUM").map(Into::into).or_else(find_browser);
    let mut command = Command::new(browser.expect("put chromium on PATH, or set CHROMIUM to it"));
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                 --disable-background-networking --disable-component-update --dump-dom";
    command.args(flags.split(' '));
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", sandbox.get_path("profile").display()));
    let dom =
        RunOutput::from(command.arg(sandbox.write_file("page.html", page).get_path("page.html")))
            .assert_exit_code(0)
            .stdout;
    serde_json::from_str(&dom[dom.find('{').unwrap()..=dom.rfind('}').unwrap()]).unwrap()
}

#[test]
fn a_browser_shows_the_verdict_and_filters_the_matrix() {
    // Every tenth row is rejected, and the external kernel accepts just one of those.
    let format_id =
        |number| if number == 230 { "<i>row-230".into() } else { format!("row-{number}") };
    let create_row =
        |number| create_certificate(&format_id(number), if number % 10 == 0 { 2 } else { 1 });
    let create_verdict =
        |number| json!({"id": format_id(number), "ok": number % 10 != 0 || number == 230});
    let response =
        json!({"schema_version": 1, "verdicts": Vec::from_iter((0..350).map(create_verdict))});
    let sandbox = Sandbox::new();
    sandbox
        .write_json("rows", &create_battery((0..350).map(create_row)))
        .write_json("response", &response);
    let command = format!("{GATE} --battery rows --external 'other=sh -c \"cat response\"'");
    let page = render_report(&sandbox, &command, "html", 3);
    let escaped_id = "&lt;i&gt;row-230";
    let views = json!([
        [350, escaped_id, ""],
        [1, escaped_id, ""],
        [34, "row-0", ""],
        [2, "row-20", "2 matches"],
        [11, "row-20", "11 matches"],
        [35, escaped_id, "35 matches"],
        [0, null, "0 matches"],
        [350, escaped_id, ""],
    ]);
    assert_eq!(
        visit_page(&sandbox, &page, include_str!("../data/visit.js")),
        json!({"heading": "kernels disagree", "overflows": false, "markupCount": 0, "views": views})
    );
}

#[test]
fn a_large_page_parses_its_rows_on_demand_and_colours_rejections() {
    let format_id = |number| format!("</noscript><i>&amp;\"{number}");
    let create_row =
        |number| create_certificate(&format_id(number), if number == 7 { 2 } else { 1 });
    let sandbox = Sandbox::new();
    sandbox.write_json("<i>.json", &create_battery((0..2550).map(create_row)));
    let page = render_report(&sandbox, "check-proof '<i>.json'", "html", 1);
    let (red, grey) = ("rgb(179, 38, 30)", "rgb(91, 102, 118)");
    assert_eq!(
        visit_page(&sandbox, &page, include_str!("../data/visit-large.js")),
        json!({
            "input": "&lt;i&gt;.json",
            "sections": ["matrix", "findings", "axioms", "provenance", "manifest"],
            "colours": [red, red, red, grey],
            "rowCounts": {"loaded": 1000, "printed": 2550, "lastRow": 1, "cleared": 1000},
            "markupCount": 0,
        })
    );
}
