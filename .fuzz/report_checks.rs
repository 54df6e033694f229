//! Properties of the report reader and the renderers on any input.

use clap::ValueEnum;
use verum::report::escape::needs_escape;
use verum::report::stored::parse_report;
use verum::{Format, Report};

/// If `text` is read as a report, every format renders without a control character, and its JSON
/// reads back the same. Returns the HTML page.
pub fn check_report(text: &str) -> Option<String> {
    let report = parse_report(text).ok()?;
    for &format in Format::value_variants() {
        let output = render_text(&report, format);
        if format == Format::Json {
            assert_eq!(render_text(&parse_report(&output).unwrap(), format), output);
        } else {
            let unescaped = output.chars().find(|&c| c != '\n' && needs_escape(c));
            assert_eq!(unescaped, None, "{format:?}");
        }
    }
    Some(render_text(&report, Format::Html))
}

fn render_text(report: &Report, format: Format) -> String {
    let mut bytes = Vec::new();
    verum::render(report, format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
