//! The commands that the README and the manual show, and their links.

mod common;

use std::path::{Path, PathBuf};

use common::{Sandbox, get_crate_root};

fn read_pages() -> impl Iterator<Item = (PathBuf, String)> {
    let manual =
        get_crate_root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = manual.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read_page = |path: PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap());
    paths.chain([get_crate_root().join("README.md")]).map(read_page)
}

/// Whether `line` matches `pattern`, in which `…` is a wildcard.
fn matches_pattern(pattern: &str, line: &str) -> bool {
    let Some((before, after)) = pattern.split_once('…') else { return pattern == line };
    line.strip_prefix(before).is_some_and(|suffix| {
        (0..=suffix.len())
            .any(|offset| suffix.get(offset..).is_some_and(|suffix| matches_pattern(after, suffix)))
    })
}

/// In a `console` block, a command must exit with 0, or as its `# exit N` says, and must print
/// the lines that follow it. A page's commands run in order, in one directory.
#[test]
fn each_command_prints_its_documented_output() {
    let binary_directory = Path::new(env!("CARGO_BIN_EXE_verum")).parent().unwrap();
    let path = common::prepend_to_path(binary_directory);
    let mut command_count = 0;
    for (page, text) in read_pages() {
        let sandbox = Sandbox::new();
        let copy = duct::cmd!("cp", "-R", "battery", "tests", "examples", sandbox.get_path(""));
        copy.dir(get_crate_root()).run().unwrap();
        let blocks =
            text.split("```console").skip(1).filter_map(|suffix| suffix.split("```").next());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let example = example.replace("\\\n", "");
            let (command, expected_text) = example.split_once('\n').unwrap_or((&example, ""));
            let exit_code =
                command.rsplit_once("# exit ").map_or(0, |(_, digits)| digits.parse().unwrap());
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", command]).env("PATH", &path).current_dir(sandbox.get_path(""));
            let output = common::RunOutput::from(&mut shell);
            let actual_text = format!("{}{}", output.stdout, output.stderr);
            assert_eq!(output.exit_code, exit_code, "{page:?}: {command}\n{actual_text}");
            for line in expected_text.lines().map(str::trim).filter(|line| !line.is_empty()) {
                let is_found =
                    actual_text.lines().any(|actual| matches_pattern(line, actual.trim()));
                assert!(is_found, "{page:?}: {command}\ndoes not print {line:?} in\n{actual_text}");
            }
            command_count += 1;
        }
    }
    assert!(command_count > 10);
}

#[test]
fn each_link_resolves_to_a_file_and_a_heading() {
    let parse_anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches(['#', ' ']).to_lowercase();
        Some(
            title
                .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "")
                .replace(' ', "-"),
        )
    };
    for (page, text) in read_pages() {
        let links = text.split("](").skip(1).filter_map(|suffix| suffix.split(')').next());
        for link in links.filter(|link| !link.contains("://") && !link.contains(' ')) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?} links to {link}");
            if !heading.is_empty() {
                let text = std::fs::read_to_string(target).unwrap();
                let is_found =
                    text.lines().filter_map(parse_anchor).any(|anchor| anchor == heading);
                assert!(is_found, "{page:?} links to {link}");
            }
        }
    }
}
