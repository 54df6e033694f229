//! A manifest with its probes, for kernel C.

use std::path::Path;
use std::sync::OnceLock;

use super::builtin;
use crate::format::{self, Battery, Bounds, Entry, InputError};
use crate::kernel::{Rule, Verdict};
use crate::lean::package::{Package, Target};
use crate::manifest::{Anchors, Manifest, Probe};
use crate::report::model::{InputDigest, Role};

pub struct LoadedManifest {
    pub manifest: Manifest,
    /// The digests of its file and of its probes' files.
    pub sources: Vec<InputDigest>,
    /// The batteries that entries name to replace their built-in probes.
    custom_probes: Vec<(Rule, Battery)>,
    pub(super) anchors: OnceLock<Anchors>,
}

impl LoadedManifest {
    pub fn load_builtin() -> LoadedManifest {
        LoadedManifest {
            manifest: builtin::parse_json("manifest.json"),
            sources: vec![builtin::get_digest(Role::Manifest, "manifest.json")],
            custom_probes: Vec::new(),
            anchors: OnceLock::new(),
        }
    }

    pub fn from_file(path: &Path) -> Result<LoadedManifest, InputError> {
        let (manifest, digest) = format::read_settings::<Manifest>(path)?;
        let mut sources = vec![InputDigest::new(Role::Manifest, path.display(), digest)];
        let mut custom_probes = Vec::new();
        for entry in &manifest.rules {
            let Some(relative_path) = &entry.probes else { continue };
            let path = path.with_file_name("").join(relative_path);
            let mut battery = Battery::default();
            let (text, digest) = format::read_text(&path)?;
            sources.push(InputDigest::new(Role::Probes, path.display(), digest));
            let result = battery.add_document(relative_path, text.into(), Bounds::default());
            result.map_err(|error| error.in_file(path.display()))?;
            battery.store.freeze();
            battery.entries.iter_mut().for_each(|probe| probe.rule = Some(entry.rule.to_string()));
            builtin::set_default_rejecting_rules(&mut battery);
            custom_probes.push((entry.rule, battery));
        }
        Ok(LoadedManifest { manifest, sources, custom_probes, anchors: OnceLock::new() })
    }

    /// `builtin_probes` has kernel A's verdicts, and `run_probes` computes them for a battery.
    pub(super) fn evaluate_anchors(
        &self,
        builtin_probes: &[(&Entry, &Verdict)],
        run_probes: impl Fn(&Battery) -> Vec<Verdict>,
    ) -> Anchors {
        Anchors::evaluate(
            &self.manifest,
            &Package::from_embedded(Target::Proofs).compute_digest(),
            |entry| match self.custom_probes.iter().find(|(rule, _)| *rule == entry.rule) {
                Some((_, battery)) => {
                    collect_probes(entry.rule, battery.entries.iter().zip(&run_probes(battery)))
                }
                None => collect_probes(entry.rule, builtin_probes.iter().copied()),
            },
        )
    }
}

fn collect_probes<'a>(
    rule: Rule,
    results: impl Iterator<Item = (&'a Entry, &'a Verdict)>,
) -> Vec<Probe> {
    let create_probe = |(entry, verdict): (&Entry, &Verdict)| {
        let rejecting_rule = entry.rejected_by.as_deref().and_then(Rule::from_name).unwrap_or(rule);
        let rejected_by = (!entry.expected?).then_some(rejecting_rule);
        Some(Probe { id: entry.id.clone(), rejected_by, verdict: verdict.clone() })
    };
    let results = results.filter(|(entry, _)| entry.rule.as_deref() == Some(rule.name()));
    results.filter_map(create_probe).collect()
}
