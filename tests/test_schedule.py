from datetime import UTC, datetime, timedelta

import pytest

from flakewarden.errors import ConfigError
from flakewarden.schedule import Crontab

THURSDAY = datetime(2026, 1, 1, 0, 0, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "times"),
    [
        ("*/10 * * * *", ["Thu 01 00:10", "Thu 01 00:20", "Thu 01 00:30"]),
        ("0 9 * * 1", ["Mon 05 09:00", "Mon 12 09:00", "Mon 19 09:00"]),
        ("0 9 * * 0", ["Sun 04 09:00", "Sun 11 09:00"]),
        ("0 9 * * 7", ["Sun 04 09:00", "Sun 11 09:00"]),
        ("0 9 * * SUN-thu", ["Thu 01 09:00", "Sun 04 09:00", "Mon 05 09:00"]),
        ("0 9 * * sat-sun", ["Sat 03 09:00", "Sun 04 09:00", "Sat 10 09:00"]),
        ("0 9 * * sun-sun,6-0", ["Sat 03 09:00", "Sun 04 09:00", "Sat 10 09:00"]),
        ("0 6-18 * * mon-fri", ["Thu 01 06:00", "Thu 01 07:00"]),
        ("@hourly", ["Thu 01 01:00", "Thu 01 02:00"]),
        ("@weekly", ["Sun 04 00:00", "Sun 11 00:00"]),
        ("0 9 * * */3", ["Sat 03 09:00", "Sun 04 09:00", "Wed 07 09:00"]),
        ("0 9 6 * fri", ["Fri 02 09:00", "Tue 06 09:00", "Fri 09 09:00"]),  # either day
        ("0 9 */2 * fri", ["Fri 09 09:00", "Fri 23 09:00"]),  # both, as one starts with a star
        ("5,50-59/5 0 1 feb *", ["Sun 01 00:05", "Sun 01 00:50", "Sun 01 00:55"]),
        (" @daily ", ["Fri 02 00:00", "Sat 03 00:00"]),
    ],
)
def test_a_line_means_what_it_does_in_a_crontab(line, times):
    trigger, now, found = Crontab(line), THURSDAY, []
    for _ in times:
        now = trigger.get_next_fire_time(now if found else None, now)
        found.append(f"{now:%a %d %H:%M}")
    assert (found, now.utcoffset()) == (times, timedelta(0))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "five fields"),
        ("* * * * * *", "five fields"),
        ("60 * * * *", "bad minute"),
        ("*/0 * * * *", "bad minute"),
        ("0 5-1 * * *", "bad hour"),
        ("0 0 * * funday", "bad day-of-week"),
        ("0 0 30 2 *", "bad day-of-month"),
    ],
)
def test_a_wrong_line_is_explained(line, cause):
    with pytest.raises(ConfigError, match=cause):
        Crontab(line)
