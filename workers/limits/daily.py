"""The daily limits. Their counters are in Postgres, so that they outlive workers and Redis."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from orchestrator.sweeps.accounts import Account


def today(account: Account) -> date:
    return datetime.now(ZoneInfo(account.preset.day_zone)).date()


def seconds_left_of(day: date, account: Account) -> float:
    end = datetime.combine(day + timedelta(days=1), time(), ZoneInfo(account.preset.day_zone))
    return max(0, (end - datetime.now(UTC)).total_seconds())


def daily_limits(account: Account, provider_model: str) -> dict[str, int | None]:
    own = account.limits_of(provider_model)
    return {
        "account_rpd": account.limits.rpd,
        "account_tpd": account.limits.tpd,
        "model_rpd": own.rpd,
        "model_tpd": own.tpd,
    }
