//! Running checkers on an input. Every command, gate, campaign and library call gets its verdicts
//! from [`run_checkers`] or, for compiled modules, from [`modules::check_modules`].

pub mod axiom_use;
pub mod bisect;
pub mod builtin;
pub mod cache;
mod coverage;
pub mod derivation;
mod effects;
mod execute;
pub mod external;
mod handshake;
pub mod input;
pub mod lean_differences;
mod loaded_manifest;
pub mod modules;
pub mod ndjson_checker;
pub mod panel;
mod participation;
mod pipeline;
mod propagate;
pub mod provenance;
mod report_builder;
pub mod rows;
pub mod sorries;
pub mod trace;
mod workload;

pub use coverage::Gap;
pub use execute::{export_certificate, is_accepted_quickly};
pub use loaded_manifest::LoadedManifest;
pub use panel::Editions;
pub use panel::{Backend, CheckerSpec, Panel, Progress};
pub use pipeline::run_checkers;
pub use report_builder::{Comparison, ReportBuilder};
pub use workload::{CertificateBatch, CertificateJob, Matrix, Selection, Workload};
