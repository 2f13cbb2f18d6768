"""What a long-running server does for its clients, with accounts of its own. Every method may block."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from pydantic import Field

from orchestrator.advice import AdviceTexts, Notice
from orchestrator.analysis.results import find_sweep
from orchestrator.app import saved_accounts
from orchestrator.app.downloads import Downloads
from orchestrator.app.launcher import Launcher
from orchestrator.app.planning import plan_against
from orchestrator.app.sweep_request import SweepRequest, open_sweep, request_of, sweep_file, sweep_mapping
from orchestrator.dispatch import playground
from orchestrator.dispatch.snapshot_reader import stored_accounts
from orchestrator.dispatch.status import SweepStatus, account_statuses, sweep_status, sweep_statuses
from orchestrator.dispatch.waits import Wait
from orchestrator.embedded.sandbox import check_sandbox
from orchestrator.embedded.services import Services
from orchestrator.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from orchestrator.prompts.strategy import Message
from orchestrator.store import control
from orchestrator.store.accounts import store_accounts
from orchestrator.store.database import Connection, connect
from orchestrator.store.pilot import Projection, project
from orchestrator.sweeps.accounts import AccountSpec, Strict, params_of_accounts, serving
from orchestrator.sweeps.loading import require_keys
from orchestrator.sweeps.names import Label
from orchestrator.sweeps.params import Params
from orchestrator.sweeps.plan import Plan
from orchestrator.sweeps.saved_keys import REMOVED_KEY

Result = TypeVar("Result")

MAX_PROMPT_CHARACTERS = 200_000


class Prompt(Strict):
    model: Label
    prompt: Annotated[str, Field(min_length=1, max_length=MAX_PROMPT_CHARACTERS)]
    system: Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS)] = ""
    params: Params = Field(default={})


class Workbench:
    def __init__(self, services: Services, accounts: Mapping[str, AccountSpec], *, is_local: bool = False) -> None:
        """Only where it `is_local`, and so serves the user of this machine alone, may a client add accounts."""
        self.embedded, self.database_url = services.embedded, services.database_url
        self.is_local = is_local
        self.given_accounts = accounts
        self.saved_accounts = saved_accounts.saved_accounts() if is_local else {}
        self._changing_accounts = threading.Lock()
        self.stopping = threading.Event()
        self.launcher = Launcher(self.database_url, self.stopping)
        self._downloads = Downloads()
        self._has_sandbox = not self.embedded

    @property
    def accounts(self) -> dict[str, AccountSpec]:
        return {**self.saved_accounts, **self.given_accounts}

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(model for account in self.accounts.values() for model in account.models))

    def try_account(self, name: str, draft: saved_accounts.AccountDraft) -> list[str]:
        self._require_local()
        return saved_accounts.try_account(name, draft)

    def save_account(self, name: str, draft: saved_accounts.AccountDraft) -> None:
        self._require_local()
        with self._changing_accounts, self.database() as db:
            is_of_a_sweep = db.execute("select from routes where account = %s", [name]).rowcount
            if name in self.given_accounts or (
                is_of_a_sweep and name not in self.saved_accounts and not _was_saved(db, name)
            ):
                raise ConflictError(f"A file has an account named '{name}'. Choose another name.")
            account = saved_accounts.save_account(name, draft)
            self.saved_accounts = saved_accounts.saved_accounts()
            store_accounts(db, {name: account})
            playground.retry_accounts(db, [name])

    def remove_account(self, name: str) -> None:
        """Remove an account and its key. Its sweeps keep their replies."""
        self._require_local()
        with self._changing_accounts, self.database() as db:
            account = self.saved_accounts.get(name)
            saved_accounts.remove_account(name)
            self.saved_accounts = saved_accounts.saved_accounts()
            if account:  # workers drop a key when they hear of the account again
                store_accounts(db, {name: account.model_copy(update={"key_env": (REMOVED_KEY,)})})

    def _require_local(self) -> None:
        if not self.is_local:
            raise ForbiddenError("Accounts can be added only on loopback. Give this server a file with --accounts.")

    def database(self) -> Connection:
        return connect(self.database_url)

    def using(self, work: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        """`work(db, ...)` on a connection of its own."""
        with self.database() as db:
            return work(db, *arguments, **options)

    def register_accounts(self) -> None:
        """Store the accounts that are new, so that they are listed before their first use."""
        with self.database() as db:
            known = {row["account"] for row in account_statuses(db)}
            store_accounts(db, {name: account for name, account in self.accounts.items() if name not in known})

    def account_rows(self) -> list[dict[str, Any]]:
        """`models` are those that this server offers. `missing_keys` is known only where it runs the worker."""
        rows = self.using(account_statuses)
        for row in rows:
            account = self.accounts.get(row["account"])
            row["models"] = list(account.models) if account else []
            row["saved"] = row["account"] in self.saved_accounts
            row["missing_keys"] = account.missing_keys() if account and self.embedded else []
        return rows

    def retry_account(self, name: str) -> None:
        """Try a parked account at once."""
        with self.database() as db:
            if all(row["account"] != name for row in account_statuses(db)):
                raise NotFoundError(f"There is no account named {name!r}.")
            playground.retry_accounts(db, [name])

    def plan(self, request: SweepRequest, *, edit: bool = False) -> Plan:
        """Plan a new sweep, or with `edit` the stored one of that name."""
        sweep = open_sweep(sweep_mapping(request, self.accounts), self.database_url)
        with self.database() as db:
            return plan_against(db, sweep, as_new=not edit)

    def projection(self, name: str) -> Projection:
        """What all of a sweep would take, from its pilot."""
        with self.database() as db:
            request = request_of(find_sweep(db, name).spec)
            return project(db, open_sweep(sweep_mapping(request, self.accounts), self.database_url))

    def as_file(self, request: SweepRequest) -> str:
        """The request as a sweep file. One that could not be started is refused here too."""
        mapping = sweep_mapping(request, self.accounts)
        open_sweep(mapping, self.database_url)
        return sweep_file(mapping)

    def start(
        self,
        request: SweepRequest,
        *,
        pilot: int | None = None,
        edit: bool = False,
        corrections_from: str | None = None,
    ) -> None:
        if corrections_from is not None and request.until:
            raise InputError("A sweep with `until` makes its samples as it goes, so it cannot take corrections along.")
        sweep = open_sweep(sweep_mapping(request, self.accounts), self.database_url)
        if self.embedded:
            require_keys(sweep)
        if sweep.runs_programs and not self._has_sandbox:
            check_sandbox()
            self._has_sandbox = True
        for model in request.served_models:
            self.fetch_model(model)
        self.launcher.start(sweep, pilot=pilot, edit=edit, corrections_from=corrections_from)

    def resume(self, name: str, *, retry_failed: bool = False) -> None:
        self.using(control.resume, name, retry_failed=retry_failed)
        self.launcher.finish_interrupted(name)

    def status(self, name: str) -> SweepStatus:
        return self._explained(self.using(sweep_status, name))

    def statuses(self, offset: int, limit: int) -> tuple[list[SweepStatus], int]:
        """A page of sweeps, newest first, and the number of all."""
        with self.database() as db:
            names = control.sweep_names(db)[::-1]
            found = sweep_statuses(db, names[offset : offset + limit])
        return [self._explained(status) for status in reversed(found)], len(names)

    def fetch_model(self, model: str) -> str | None:
        """Begins any download that `model` needs, and says so while one lasts."""
        for model_id in self._local_ids(model):
            if not self._downloads.is_ready(model_id):
                return self._downloads.notice(model_id)
        return None

    def ask(self, prompt: Prompt, advice_texts: AdviceTexts) -> playground.Answer:
        deadline = time.monotonic() + playground.TIMEOUT_S
        accounts = serving(self.accounts, prompt.model)
        if self.embedded and all(account.missing_keys() for account in accounts.values()):
            missing = ", ".join(key for account in accounts.values() for key in account.missing_keys())
            return playground.Answer(error=f"The server has no key in {missing}. Set it, and start the server again.")
        notice = self.fetch_model(prompt.model)
        if notice:
            return playground.Answer(error=f"{notice} Ask again afterwards.")
        messages: list[Message] = [{"role": "system", "content": prompt.system}] if prompt.system else []
        messages.append({"role": "user", "content": prompt.prompt})
        params = prompt.params | params_of_accounts(accounts, prompt.model)
        timeout_s = deadline - time.monotonic()
        return self.using(playground.ask, accounts, prompt.model, messages, params, timeout_s, advice_texts)

    def _local_ids(self, model: str) -> Sequence[str]:
        return [
            account.models[model]
            for account in self.accounts.values()
            if self.embedded and account.runs_here and model in account.models
        ]

    def _explained(self, status: SweepStatus) -> SweepStatus:
        """The status, with the stopped enqueues and the downloads that only this server knows of."""
        waits = status.waits
        obstacle = self.launcher.obstacles.get(status.name)
        if obstacle:
            stopped = Wait("enqueue", f"Not every job is stored. {obstacle.message}", advice=obstacle.advice)
            waits = [stopped if wait.kind == "enqueue" else wait for wait in waits]
        unfinished = [each.model for each in status.models if each.done + each.failed < each.total]
        notices = [self._downloads.notice(each) for model in unfinished for each in self._local_ids(model)]
        downloads = [Notice(message) for message in notices if message]
        return replace(status, waits=waits, warnings=downloads + status.warnings)


def _was_saved(db: Connection, name: str) -> bool:
    return stored_accounts(db)[name].key_env == (REMOVED_KEY,)
