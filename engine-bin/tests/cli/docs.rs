//! The manual's scenarios and commands are run, page by page and in order.
//!
//! A `toml` block is a whole scenario. A block of any language is saved under the file name that
//! follows its language. In a `console` block, each `$` line is run, and the lines under it must
//! appear in its output, up to any `...`.
#![cfg(unix)]

use std::path::Path;

use crate::desk::{BINARY, Desk, finish, in_package};

/// Returns how many scenarios and commands it ran.
fn try_page(page: &Path) -> usize {
    let (desk, text, mut ran) = (Desk::new(), std::fs::read_to_string(page).unwrap(), 0);
    std::os::unix::fs::symlink(in_package(""), desk.path("engine-bin")).unwrap();
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    for (info, body) in text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        let (language, file) = info.split_once(' ').unwrap_or((info, "unnamed"));
        desk.file(file, body);
        if language == "toml" && file != "Cargo.toml" {
            desk.run(&format!("run {file} --verify")).ok();
            ran += 1;
        }
        for session in format!("\n{body}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let (command, expected) = session.split_once('\n').unwrap_or((session, ""));
            let output = finish(desk.command("sh").args(["-c", command]).env("PATH", &path), b"").ok();
            let output = output.out + &output.err;
            for line in expected.lines().map(|line| line.split("...").next().unwrap().trim()) {
                assert!(
                    output.contains(line),
                    "{}: `{command}` does not print `{line}`:\n{output}",
                    page.display()
                );
            }
            ran += 1;
        }
    }
    for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
        assert!(link.starts_with("https:") || leads_somewhere(page, link), "{}: no {link}", page.display());
    }
    ran
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file = if file.is_empty() { page.into() } else { page.with_file_name(file) };
    let is_the_heading = |line: &str| {
        let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        line.starts_with('#') && words.replace(|it: char| !it.is_alphanumeric() && it != '-', "") == anchor
    };
    file.exists() && (anchor.is_empty() || std::fs::read_to_string(file).unwrap().lines().any(is_the_heading))
}

#[test]
fn the_manual_runs() {
    let pages = std::fs::read_dir(in_package("../docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([in_package("../README.md")]);
    let ran: usize = pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .map(|page| try_page(&page))
        .sum();
    assert!(ran >= 12, "only {ran} snippets were found");
}

/// But for their doc comments. The programs themselves are run by their own tests.
#[test]
fn the_tutorial_s_blocks_make_up_its_programs() {
    let read = |file| std::fs::read_to_string(in_package(file)).unwrap();
    let tutorial = read("../docs/tutorial.md");
    for (language, file) in
        [("rust\n", "game/src/main.rs"), ("js\n", "bindings/node/examples/game/server.js")]
    {
        let blocks = Vec::from_iter(tutorial.split("```").filter_map(|block| block.strip_prefix(language)));
        let program = read(file);
        let is_doc = |line: &str| ["//!", "///", "/**"].iter().any(|start| line.trim().starts_with(start));
        assert_eq!(
            blocks.join("\n"),
            String::from_iter(program.split_inclusive('\n').filter(|line| !is_doc(line)))
        );
    }
}
