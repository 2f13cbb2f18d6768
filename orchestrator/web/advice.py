"""Advice for those who use the pages or the REST API, and so hold no sweep file and have no terminal."""

from orchestrator.advice import AdviceTexts, Step

WEB: AdviceTexts = {
    Step.LIST_SWEEPS: "The page Results lists the sweeps, as does `GET /api/sweeps`.",
    Step.LIST_DATASETS: "The page Data sets lists them, as does `GET /api/datasets`.",
    Step.SEE_SAMPLES: "Its page under Data sets shows its samples, as does `POST /api/samples`.",
    Step.SEE_AUDIT: "The audit of its labels counts each verdict.",
    Step.RENAME_OR_REPLACE: "Choose another name, or replace it.",
    Step.USE_AS_SOURCE: "Upload them as a question file.",
    Step.FINISH_ENQUEUE: "Resume the sweep to store the other jobs. If it came from a sweep file, run that file again.",
    Step.START_WORKER: "Whoever runs this server can start one with `orchestrator worker`.",
    Step.RESTART_WORKERS: "See the workers' logs, and restart them or this server. Nothing that is stored is lost.",
    Step.FIX_ACCOUNT: "Fix it, then try again or resume the sweep.",
    Step.RAISE_BUDGET: "Raise the budget to go on.",
    Step.RAISE_MAX_TOKENS: "Extend the sweep with a higher `max_tokens`: only those are asked again.",
    Step.RETRY_FAILED: "“Retry failed jobs” asks the model again.",
    Step.SCORE_AGAIN: "Once the scorer is fixed, “Retry failed jobs” scores them again, with no call.",
    Step.ASK_AGAIN: "Start another sweep to have only the new id's replies. It never reuses those of the old one.",
    Step.CHOOSE_REPOINTED: "Clone the sweep, so that no row mixes the two.",
    Step.GIVE_PRICES: "Give them in the account's form, under Accounts.",
    Step.GIVE_WORKSPACE: "Add the header anthropic-workspace-id to the account, with an id from Anthropic's console.",
    Step.USE_RESPONSES: "Choose the Responses API in the account's form.",
}
