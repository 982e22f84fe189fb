# Merge into .gitlab-ci.yml, and set the CI/CD variable TOOL_GIT_URL to where mutest is hosted.
# A variable's name must not start with MUTEST_, which is for settings.
.mutest:
  image: rust:latest
  before_script:
    - cargo install --locked --git "$TOOL_GIT_URL" mutest-runner

shard:
  extends: .mutest
  parallel: 4
  script:
    - cargo mutest --workspace --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "target/shards/$CI_NODE_INDEX"
  artifacts:
    paths:
      - target/shards/*/report.json

merge:
  extends: .mutest
  needs: [shard]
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
