"""Everything that the release offered is still there, with its meaning. Additions are free.

The release itself wrote the files of its folder, through make_pins.py. Never edit them to make a test pass.
"""

import pytest

from orchestrator import api
from tests.release import outputs
from tests.release.releases import LATEST
from tests.release.surfaces import SURFACES

# Defaults that gave wrong results. CHANGELOG.md has the upgrade step for each.
CHANGED = (
    "plan takes repointed='keep'",
    "run takes repointed='keep'",
    "orchestrator eval --max-tokens defaults to",
    "orchestrator eval --strategy defaults to",
)
# These hold, but no longer show in this way.
UNSEEN = (
    "orchestrator compare --by takes ",  # it takes any facet too, so it lists no choices
    "horizon: .cautions[] is text",  # a clean run has none
)


@pytest.mark.parametrize("surface", SURFACES, ids=lambda surface: surface.__name__)
def test_every_released_name_is_kept(shared, surface):
    released = set((LATEST.folder / "names" / f"{surface.__name__}.txt").read_text().splitlines())
    now = set(surface(shared))

    lost = [line for line in released - now if " requires " not in line and not line.startswith(CHANGED + UNSEEN)]
    assert not lost, "\n".join(["Gone or changed:", *sorted(lost)])
    demanded = [line for line in now - released if line.partition(" requires ")[0] in released]
    demanded = [line for line in demanded if ".models[] requires" not in line]  # of a mapping; a bare name still serves
    assert not demanded, "\n".join(["Newly required:", *sorted(demanded)])


@pytest.mark.parametrize("command", outputs.FROM_FILES)
def test_each_option_and_column_of_a_data_set_selects_what_it_did(shared, command):
    released = outputs.released("from_files")[command]
    assert list(outputs.differences(released, outputs.parsed_output(shared, command))) == []


def test_a_sweep_file_that_uses_every_field_plans_the_same_jobs(shared):
    assert list(outputs.differences(outputs.released("plan"), outputs.planned_jobs(shared))) == []


@pytest.mark.parametrize(
    "config", ["gen_train23_test2to10", "gen_train234_test2to10", "rob_train_clean_23_test_all_23"]
)
def test_config_names_the_published_clutrr_set_to_fetch(shared, tmp_path, config):
    sweep = f"{{accounts: accounts.yaml, models: [alpha], datasets: [{{source: clutrr, config: {config}}}]}}"
    (shared.folder / "clutrr.yaml").write_text(sweep)
    for command in ("plan clutrr.yaml", f"dataset sample clutrr --config {config}"):
        # The stand-in is named as the mirror, and has no such file.
        with pytest.raises(api.ServiceError, match=f"{config}/test.csv"):
            shared.output(command, {"INFERSWEEP_CACHE": str(tmp_path)})
