import pytest
import yaml

from tests.deploy.stack import DEPLOY, HERE, run, server_image


@pytest.mark.deploy
@pytest.mark.timeout(900)
def test_promtool_sees_each_alert_fire_when_it_should_and_only_then():
    rules, cases = DEPLOY / "prometheus" / "alerts.yaml", HERE / "alert-cases.yaml"
    mounts = [f"--volume={path}:/rules/{path.name}:ro" for path in (rules, cases)]
    options = ["--rm", "--network=none", "--user=root", "--entrypoint=promtool", *mounts]
    run("docker", "run", *options, server_image("prometheus"), "test", "rules", f"/rules/{cases.name}")

    names = {rule["alert"] for group in yaml.safe_load(rules.read_text())["groups"] for rule in group["rules"]}
    checks = [check for case in yaml.safe_load(cases.read_text())["tests"] for check in case["alert_rule_test"]]
    for fires in (True, False):
        assert {check["alertname"] for check in checks if ("exp_alerts" in check) == fires} == names
