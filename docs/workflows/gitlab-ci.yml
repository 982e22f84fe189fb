# Merge into .gitlab-ci.yml, and set TOOL_GIT_URL to mutest's repository.
# A variable's name must not start with MUTEST_, which is for settings.
.mutest:
  image: rust:latest
  variables:
    # It is set here, since a fork does not get the project's variables.
    TOOL_GIT_URL: ""
  cache:
    key: mutest-command
    paths: [target/tools]
    when: always
  before_script:
    # Outside the checkout, a pinned toolchain does not apply. Cargo builds nothing if the cached command is current.
    - (cd / && cargo install --locked --git "$TOOL_GIT_URL" --root "$CI_PROJECT_DIR/target/tools" mutest-runner)
    - export PATH="$CI_PROJECT_DIR/target/tools/bin:$PATH"

gate:
  extends: .mutest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # The gate needs the history back to the merge base.
    GIT_DEPTH: "0"
  script:
    - cargo mutest gate --workspace --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --out target/gate
  artifacts:
    when: always
    paths: [target/gate]

shard:
  extends: .mutest
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  parallel: 4
  script:
    - cargo mutest --workspace --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "target/shards/$CI_NODE_INDEX"
  artifacts:
    paths:
      - target/shards/*/report.json

merge:
  extends: .mutest
  needs: [shard]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      # It also runs after a shard has failed, and then names the missing one.
      when: always
  script:
    - cargo mutest merge target/shards/* --out target/mutest --format gitlab --break 80
  artifacts:
    when: always
    paths:
      - target/mutest/report.html
    reports:
      codequality: target/mutest/gl-code-quality-report.json
