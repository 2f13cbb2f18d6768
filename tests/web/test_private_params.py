"""The secrets among an account's parameters, in a downloaded file and in the account's form."""

import yaml

from orchestrator.app.sweep_request import sweep_file
from orchestrator.sweeps.private_params import public_params, restore_params


def test_a_downloaded_file_has_no_secret_of_an_account():
    file = sweep_file({"accounts": {"a": {"params": {"api_key": "hush", "top_k": 3}}}})
    assert yaml.safe_load(file)["accounts"] == {"a": {"params": {"api_key": "(left out)", "top_k": 3}}}


def test_an_edit_keeps_the_secrets_that_it_did_not_touch():
    saved = {"api_key": "a", "password": "b", "secret": "c", "extra": {"url": "d", "n": 1}, "tools": [{"url": "e"}]}
    edited = public_params(saved) | {"password": "new"}
    edited["extra"]["n"] = 2
    del edited["secret"]
    expected = {"api_key": "a", "password": "new", "extra": {"url": "d", "n": 2}, "tools": [{"url": "e"}]}
    assert restore_params(edited, saved) == expected
