//! What code hosts read.

use super::node;
use crate::support::repository;
use serde_json::json;

#[test]
#[ignore = "needs Node.js"]
fn the_example_workflows_pass_actionlint() {
    node::run("workflows.mjs", &repository().join("docs/workflows"), &json!({}));
}
