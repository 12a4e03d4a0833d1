BEGIN TRANSACTION;
CREATE TABLE advice (
	repository_id INTEGER NOT NULL, 
	head TEXT NOT NULL, 
	number INTEGER, 
	base TEXT, 
	fixes TEXT, 
	newest INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	passed BOOLEAN NOT NULL, 
	commented BOOLEAN NOT NULL, wording TEXT, 
	CONSTRAINT pk_advice PRIMARY KEY (repository_id, head), 
	CONSTRAINT fk_advice_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "advice" VALUES(1,'acme:patch-2',10,'main','["4"]',10,'0d59b8650b01c56f52d7',1,1,'Mend the price
Fixes #4');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE authors (
	repository_id INTEGER NOT NULL, 
	login TEXT NOT NULL, 
	can_write BOOLEAN NOT NULL, 
	checked_at DATETIME NOT NULL, 
	CONSTRAINT pk_authors PRIMARY KEY (repository_id, login), 
	CONSTRAINT fk_authors_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "authors" VALUES(1,'maintainer',1,'2027-01-02 00:06:46.502013');
INSERT INTO "authors" VALUES(1,'warden',1,'2026-12-31 22:39:45.874406');
CREATE TABLE excerpts (
	repository_id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	digest TEXT NOT NULL, 
	source TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	ended_at DATETIME NOT NULL, 
	labels TEXT NOT NULL, 
	url TEXT NOT NULL, 
	conclusion TEXT NOT NULL, 
	tied BOOLEAN NOT NULL, 
	platforms TEXT, 
	rerun_disabled BOOLEAN, 
	incomplete BOOLEAN, 
	passed BLOB, 
	failures TEXT, steps TEXT, step_error TEXT, stands_for TEXT, tested_at DATETIME, repeats TEXT, 
	CONSTRAINT pk_excerpts PRIMARY KEY (repository_id, run_id, digest, source), 
	CONSTRAINT fk_excerpts_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE
);
INSERT INTO "excerpts" VALUES(1,30000000155,'befba3e38bb3697df86c','',1,'shop (ubuntu-latest)','','2026-12-31 23:01:45.000000','2026-12-31 23:02:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000155/job/30000000156','success',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "excerpts" VALUES(1,30000000155,'befba3e38bb3697df86c','30000000157',1,'shop (ubuntu-latest)','','2026-12-31 23:01:45.000000','2026-12-31 23:02:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000155/job/30000000156','success',1,'[]',0,0,X'3A30000001000000000001001000000002000300','[]',NULL,NULL,NULL,NULL,'[["test_shop", "test_price", 50]]');
CREATE TABLE fixing_pulls (
	repository_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	fixes TEXT NOT NULL, 
	wording TEXT NOT NULL, 
	merged_at DATETIME, 
	CONSTRAINT pk_fixing_pulls PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_fixing_pulls_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "fixing_pulls" VALUES(1,9,'["7"]','Mend
Fixes #7','2026-12-31 22:39:45.000000');
INSERT INTO "fixing_pulls" VALUES(1,10,'["4"]','Mend the price
Fixes #4',NULL);
CREATE TABLE former_names (
	"key" TEXT NOT NULL, 
	repository_id INTEGER NOT NULL, 
	CONSTRAINT pk_former_names PRIMARY KEY ("key"), 
	CONSTRAINT fk_former_names_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
CREATE TABLE issues (
	repository_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	body TEXT NOT NULL, 
	labels TEXT NOT NULL, 
	author TEXT NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	locked BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	closed_at DATETIME, reopened BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_issues PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_issues_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "issues" VALUES(1,1,'https://github.example/acme/widgets/issues/1','DISABLED tests/test_net.py::test_dns','Platforms: Mac

It hangs.

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

Skipped on macos. To be muted: 0 of 150 passes on macos; 0 of 3 trunk jobs there.

### To reproduce it

```text
pytest --flakewarden-repro=tests/test_net.py::test_dns
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- To run it without failing CI, add the label `muted`.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNqFkUtugzAQQK9SzaqtnMjmW3wOVkEIGZikKMGmHkdZIO5em7ZKaVVVmoXn4/c88gw3OziHulEOJEQ8ynYi2sWijCIZFzJJ91mSR6I4AANC1H4o4Vnb8gxV/JL6qkNyjblptASyqj7yXtPDYzjRfs01uidgVV3XDMzkdTToDv81jjgaO+AdfMd9mb0J2AzklAs8Og/ThL3vThfljsaO4TKMqjMEXt69Kn3yfTnD83c9L3kq01wm8epdx/9oL55tzckiUcAoasxxuwkvZCxkkgTU23VA93vdrc/Zqz4H2Ke44owzEEXOd1z4KDmXaxygXry/H0i1F+x//NrmlXW9vANRH4hm -->','[]','maintainer',1,0,'2026-12-30 05:57:43.000000','2026-12-31 22:39:45.000000',NULL,0);
INSERT INTO "issues" VALUES(1,2,'https://github.example/acme/widgets/issues/2','UNSTABLE CI / docs','<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

<!-- flakewarden:v1 eNqrViovyiwpSc2LTyxRslIyMjAy0zU00jU2DDEysjK2tDIx1TMzMTcytIxS0lEqTk3NAyoysTQwsbC0NDRIMTMEiuYXAHUXZ+YlpxI0IDc1N78oM7VYySo6thYA13wgcg== -->','[]','maintainer',1,0,'2026-12-30 05:57:43.000000','2026-12-31 22:39:45.000000',NULL,0);
INSERT INTO "issues" VALUES(1,3,'https://github.example/acme/widgets/issues/3','DISABLED test_slice (old.test_legacy.TestViews)','Platforms: linux

3 flakes in the last 14 days, on linux. The first flake on trunk was at [`7f9cee83`](https://github.example/acme/widgets/actions/runs/30000000036/job/30000000038).

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

Muted on linux. To be let back in: 0 of 30 passes in a row; no trunk pass on linux yet; 0 seconds without a failure, of 3 days.

Guarded: a failure is retried up to 4 times. If every try fails, so does the job, unless the test has flaked in that very way (1 way so far).

### Evidence

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| linux | 3 | 6 | not known: green jobs went unread |

- 2026-12-31 09:29 UTC: failed in [`legacy (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000104/job/30000000106) on `main` at `5ab3536b`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000104/job/30000000107)
- 2026-12-30 19:56 UTC: failed in [`legacy (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000070/job/30000000072) on `main` at `0f33c0c2`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000070/job/30000000073)
- 2026-12-30 06:23 UTC: failed in [`legacy (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000036/job/30000000038) on `main` at `7f9cee83`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000036/job/30000000039)

| Jobs | Failure |
|--:|---|
| 3 | `assert 1 == 2` |

<details><summary>One in full</summary>

```text
assert 1 == 2
def test_slice(self):
>       assert size() == 2
E       assert 1 == 2

old/test_legacy.py:4: AssertionError
```

</details>

### To reproduce it

```text
pytest --flakewarden-repro=old/test_legacy.py::TestViews::test_slice
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- If a flake fails a trunk job, re-run it. Once that passes, the guard forgives it.
- To forgive every failure, run `flakewarden disable TEST --mute --platform PLATFORM`, with a platform where it is muted.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNqNkt1uszAMhm9l8tE2URZSRgfXUe1gFUIBDIsaki4/YlXVe/8c2A4+aX9SDojzYj+v7Qu056Y1HipvAyZgTqixbwQFgDNebDK+2WZ7zqttWeWPaZHveFa+QAKzld6j/ovUIWoSFRlju/Kp5LwrKOrR+cbMGq2D6nBY707JDm9ujerT5a5wFN053dP3s8TZ3UFyqOt6BW2c1B3+Wn7CyViJa5VvM38SLQSQXMB54WPyKXjs6fWkhB+MnWIeUFKHdyCO7lXokd6rC9yTOCt3bMMyOnvGquVEhFX+JegLXBMYpKXSgxLH/+ywPSsqEuZ5THKyZrToXKwlXGOG7xIm8BYk+p/as0AZIqeyozhBxcm+DfoYk3/QHljCkq8d1cRMaoLQzcdvcX8oetQ00tXJAmrRr73PqVfBrsE8Fxxb/tQzqNg1+o/6vpF6mVE6Sv8a2ofZ2OOgzOweOpmeJxWZl6nd3IY2aB82NBJycAdxIwZrpkaZ8XOVe+lEq35Y5tiDQUgVXeBSe3ut6+s/IqLseg== -->','["flaky-test", "muted"]','warden',1,0,'2026-12-31 22:39:45.000000','2026-12-31 22:39:45.000000',NULL,0);
INSERT INTO "issues" VALUES(1,4,'https://github.example/acme/widgets/issues/4','DISABLED test_price (test_shop)','Platforms: linux

3 flakes in the last 14 days, on linux. The first flake on trunk was at [`68b3498a`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000012).

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

Muted on linux. To be let back in: 6 of 30 passes in a row; 1 day without a failure, of 3 days.

Guarded: a failure is retried up to 4 times. If every try fails, so does the job, unless the test has flaked in that very way (1 way so far).

### Evidence

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| linux | 3 | 12 | 25.0% |

- 2026-12-31 09:08 UTC: failed in [`shop (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000078/job/30000000080) on `main` at `63f646a7`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000078/job/30000000082)
- 2026-12-30 19:35 UTC: failed in [`shop (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000044/job/30000000046) on `main` at `1013a929`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000044/job/30000000048)
- 2026-12-30 06:02 UTC: failed in [`shop (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000012) on `main` at `68b3498a`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000014)

| Jobs | Failure |
|--:|---|
| 3 | `TimeoutError: no reply in 3 seconds` |

<details><summary>One in full</summary>

```text
TimeoutError: no reply in 3 seconds

def test_price():
        if os.environ["FAULT"] == "timeout":
>           raise TimeoutError("no reply in 3 seconds")
E           TimeoutError: no reply in 3 seconds

test_shop.py:6: TimeoutError
```

</details>

### To reproduce it

```text
pytest --flakewarden-repro=test_shop.py::test_price
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- If a flake fails a trunk job, re-run it. Once that passes, the guard forgives it.
- To forgive every failure, run `flakewarden disable TEST --mute --platform PLATFORM`, with a platform where it is muted.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNqFUttu3CAQ/ZWIp6TCG8C3mO/Yp6wsC9t4F9kGl4u20Wr/vQNOq7ZKE8kPeDicy8zcUP/W9cYj7m2QGJlNajl2AgqIEVZllGU5PTLG84YX5aEqakabV4TR1Srvpf4NrTNCM8KOhHBS8aI65AVhLy8R6qTUAOqbfCyakZR1w6DqpfOduWppHeKn0/6/WTXIh8d0dhezPSF8att2N9Y5pQf5pbNVrsYq+QdrZPqlmBQQviHnhY9ka/ByhNttEX4ydo3v0KJ0+IFAd7gIfYZ7fkPfAEybmqSgNAWNX5Tc4R8ae0V3jCZlQXpaxPyXfXKEVhHKiyKSbNacrXQuagnXmekfwpyTMhFi9D0o6T9rRzJlwDnInsWGOIUxeCvFDOkqXOGPk0Bg2AM9RwvvmU4lLv+HhmSABqu6e38Wtwiqs4bB7nlTHCv9PpECOhrsXqzraaA9GxhkIPfYpYgfO6XT5A5n5S+hf74aO0+LubrnOMbD27rElYLjw2Pog/Yhg8FBzicU92RUTvTLJyscOzMJtUTXMmmxe9vefwJbWOSZ -->','["flaky-test", "muted"]','warden',1,0,'2026-12-31 22:39:45.000000','2027-01-02 00:06:46.000000',NULL,0);
INSERT INTO "issues" VALUES(1,5,'https://github.example/acme/widgets/issues/5','DISABLED test_ping (tests.test_health) in scope api','Platforms: linux

3 flakes in the last 14 days, on linux. The first flake on trunk was at [`d6dd7670`](https://github.example/acme/widgets/actions/runs/30000000016/job/30000000018).

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

Muted on linux. To be let back in: 0 of 30 passes in a row; no trunk pass on linux yet; 0 seconds without a failure, of 3 days.

Guarded: a failure is retried up to 4 times. If every try fails, so does the job.

### Evidence

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| linux | 3 | 3 | 100.0% |

- 2026-12-31 09:14 UTC: failed in [`test api (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000084/job/30000000086) on `main` at `37b7afac`, and passed on a retry (1 of 2 tries failed)
- 2026-12-30 19:41 UTC: failed in [`test api (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000050/job/30000000052) on `main` at `7ed3f914`, and passed on a retry (1 of 2 tries failed)
- 2026-12-30 06:08 UTC: failed in [`test api (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000016/job/30000000018) on `main` at `d6dd7670`, and passed on a retry (1 of 2 tries failed)

| Jobs | Failure |
|--:|---|
| 3 | `OSError: no route` |

<details><summary>One in full</summary>

```text
OSError: no route
```

</details>

### To reproduce it

```text
cd api && pytest --flakewarden-repro=tests/test_health.py::test_ping
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- If a flake fails a trunk job, re-run it. Once that passes, the guard forgives it.
- To forgive every failure, run `flakewarden disable TEST --mute --platform PLATFORM`, with a platform where it is muted.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNqNUl1vgkAQ/Ctkn2qDeCBF5Xf4pCHkwEUvwh29j1pj/O/dA5vGxNom93DMDTuzO3uB6lxWykJutcMQVI8SdyUnABKWZNM4mc7jdZLk81WevkVZukji1QZCOGlhLcr/UA2iJBLjGVtWGV/MU0aoRWNLdZKoDeTb7fjdC7kPXvzVRANwQN7awyQQMjA1uQt4LyDcFkUxmi2NkDX+aaHDTmmBP0p35b/deHW6DxIXMJZbX7lzFncE9y23jdKdLwKtkO4TyER94HJP7/kFXokcrxZsymI6a8by4Xj9kf7Q5QauITRCk37T8uNdL2zNspwt8jT1RXqt9hqN8VrclKr5rWAI706gfTYbT6LI5dEXu7nbspCFjzsoyCOxSVSWt9/8whB6lJTh6HwwptGOg05pNk6PYNPU82Vdp0hu4qvv1/N3pZBDINFe2IOrZielj02rTmZmUH+IGk107tpbOj754MVVTlo3pSgImoBfg2EvqMshNtgJw6v2yQ77zhsuWt8LDg6Sa1FcvwCWlelg -->','["flaky-test", "muted"]','warden',1,0,'2026-12-31 22:39:45.000000','2026-12-31 22:39:45.000000',NULL,0);
INSERT INTO "issues" VALUES(1,6,'https://github.example/acme/widgets/issues/6','DISABLED MULTIPLE flaky tests in tests.test_io','disable the following tests:
```
test_0 (tests.test_io): windows
test_1 (tests.test_io): windows
test_2 (tests.test_io): windows
test_3 (tests.test_io): windows
test_4 (tests.test_io): windows
```

These tests flaked together, with the same failure. The first flake on trunk was at [`0d0d578c`](https://github.example/acme/widgets/actions/runs/30000000028/job/30000000030).

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

- `test_0 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 0 seconds without a failure, of 3 days. Guarded: a failure is retried up to 4 times. If every try fails, so does the job.
- `test_1 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 0 seconds without a failure, of 3 days. Guarded: a failure is retried up to 4 times. If every try fails, so does the job.
- `test_2 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 0 seconds without a failure, of 3 days. Guarded: a failure is retried up to 4 times. If every try fails, so does the job.
- `test_3 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 0 seconds without a failure, of 3 days. Guarded: a failure is retried up to 4 times. If every try fails, so does the job.
- `test_4 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 0 seconds without a failure, of 3 days. Guarded: a failure is retried up to 4 times. If every try fails, so does the job.

### Evidence on `test_0 (tests.test_io)`

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| windows | 3 | 3 | 100.0% |

- 2026-12-31 09:23 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000096/job/30000000098) on `main` at `7b85b348`, and passed on a retry (1 of 2 tries failed)
- 2026-12-30 19:50 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000062/job/30000000064) on `main` at `c5ba932b`, and passed on a retry (1 of 2 tries failed)
- 2026-12-30 06:17 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000028/job/30000000030) on `main` at `0d0d578c`, and passed on a retry (1 of 2 tries failed)

| Jobs | Failure |
|--:|---|
| 3 | `PermissionError: the file is in use` |

<details><summary>One in full</summary>

```text
PermissionError: the file is in use
```

</details>

### To reproduce it

```text
pytest --flakewarden-repro=tests/test_io.py::test_0
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- If a flake fails a trunk job, re-run it. Once that passes, the guard forgives it.
- To forgive every failure, run `flakewarden disable TEST --mute --platform PLATFORM`, with a platform where it is muted.
- To enable it now, close this issue. To enable it on one platform, edit its line in the list.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNrtU81uozAQfpVqTu2KpLah0Pg5cmqEkIEhtQJ21jZCVZR3XxtoV6umtOdNJEvIM+OZ72c4QflWlNoBd6bHCPQRFdaF8AFghKUrylYx3TLG4w1PntZpkjG6eYEIBiOdQ/WTUouofBFlJa2TLHuKK+KjDq0r9KDQWOC73XQnd/fha9fjTeoHiHZ5Hs1Zuphli9l4MZtczOYRVKK3GBjiM2bPiFVVbmDSqbBSVfgt+w47bST+Jfkx5F0Er8YJrBMuNOt6h7XPHFvhGm268A4GqWo9WAiAXoXa+wp+gl9B1E1GVoT6syWEj2d0Z35wEdwLnCNopPGjm1Yc/qFAtiTlNOVJEtocjd4btDZME7bQzVcNI/jdS3RLkoQiv2TqEJp94NuRiESXWeQepa/3Y1UxPwxL6qMH5fdmwj5CM+gmhROvT2+mYJM2mJIyowI4PQfGob4upBqdWO+le+3Lx0GbQ9N6LI+NbNGu37p29uXufka58lb4+wOEhailFWW78I8Eno2QbcCN4zR2ft+zT9bTm/XXaj27WX+t1sc366/V+uRm/f9ufX7+AznWaxA= -->','["flaky-test", "muted"]','warden',1,0,'2026-12-31 22:39:45.000000','2026-12-31 22:39:45.000000',NULL,0);
INSERT INTO "issues" VALUES(1,7,'https://github.example/acme/widgets/issues/7','DISABLED test_closed (tests.test_views.TestViews)','Platforms: linux

3 flakes in the last 14 days, on linux. The first flake on trunk was at [`47f1d74c`](https://github.example/acme/widgets/actions/runs/30000000032/job/30000000034).

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

This issue disables nothing while it is closed.

<!-- flakewarden:v1 eNp1j90OgjAMhV/F9ErNIDAZwp7DeCFZCD9VSWAj25QY4rs7IMYbTHpxevK1px2hfOWlssCtfiAB1aPEOi+cATSgsRdS7xCeKOWHlEfMj6MjDdMLEBh0Yy3K/2iSBCyIJtQgSgdhHDF2rVlSXGPnWjQ2V4NEbYBn2dJXrTJYb7ZTY/zZejY4GP/k5HlSOyCZEIJAh53SDf6G1/lv0rIZyAjVvZA3J/kI+/XbL/AmMA+47aF7oMe2XYJWabJuC/F29QGHeGmy -->','["flaky-test", "muted"]','warden',0,0,'2026-12-31 22:39:45.000000','2026-12-31 22:39:45.000000','2026-12-31 22:39:45.000000',0);
INSERT INTO "issues" VALUES(1,8,'https://github.example/acme/widgets/issues/8','DISABLED test_load (tests.test_views.TestViews)','Platforms: linux

3 flakes in the last 14 days, on linux. The first flake on trunk was at [`4e752a61`](https://github.example/acme/widgets/actions/runs/30000000022/job/30000000024).

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

Skipped on linux. To be muted: 100 of 150 passes on linux; 2 of 3 trunk jobs there.

### Evidence

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| linux | 3 | 6 | 50.0% |

- 2026-12-31 09:17 UTC: failed in [`test (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000090/job/30000000092) on `main` at `04e6ab68`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000090/job/30000000094)
- 2026-12-30 19:44 UTC: failed in [`test (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000056/job/30000000058) on `main` at `7e3e30f8`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000056/job/30000000060)
- 2026-12-30 06:11 UTC: failed in [`test (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000022/job/30000000024) on `main` at `4e752a61`, and [passed on a re-run](https://github.example/acme/widgets/actions/runs/30000000022/job/30000000026)

| Jobs | Failure |
|--:|---|
| 3 | `Segmentation fault` |

<details><summary>One in full</summary>

```text
Segmentation fault
```

</details>

### Its cause

[A job of 2026-12-31](https://github.example/acme/widgets/actions/runs/30000000129/job/30000000131) ran experiments on `cec3d764`.

It fails after test_unload.

This made it fail, in the folder where that job runs pytest:

```text
pytest test_unload.py test_views.py
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- To run it without failing CI, add the label `muted`.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNqFkt1u2zAMhV+l4FU7KK6kOE6i5wh20cAwZFtOBTuSp595RZB3H2UnGIYGLaALijgiv0PqAvVHVdsAIrioCNhRGdVWEhPAKS9WjK/W7MC5WO9FvsmKfMvZ/g0ITE6HoMxn6VrQQuRFxrYF3e6SVMZgK9/rcVTtvZFXyuDDYtc2Rd7WjWwZKoPyobKTUc6DOB6X+2Bl+/ScQp/Nid9aTT47YPgzRS9AjmVZLvCV16ZR39Kf1dk6rf51eVz6jpQQgFzABxlS8bsZAuMgQ2fdOVWCQZv4B5CkeZfmlMxe4AfK2X5LV5ThOVAq5pMgFvlD1De4Eui0w97dIPv/DNEDDphRkeepyOjsySnvUy/pK9t9XsdmLkjgV9QqfDWgGcoiObY9yREEQ/8umj4Vv9EeGaWEk8eeSqRGPWKY6vYwrRuzvcG1Ll5mVKfCMv8cpxXdkqy7zWaX73jdgKDXNIGkbytt5j1lJx3eY/06Wdd3g538a6Ozj/Nw29LTc6yjCXGFK8HrC6Q/0Wov6+GLL508d1IPiVnNnfi1LK9/ARDV8D0= -->','["flaky-test", "skipped"]','warden',1,0,'2026-12-31 22:39:45.000000','2026-12-31 23:06:46.000000',NULL,0);
CREATE TABLE jobs (
	id INTEGER NOT NULL, 
	repository_id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	digest TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	ended_at DATETIME NOT NULL, 
	labels TEXT NOT NULL, 
	url TEXT NOT NULL, 
	conclusion TEXT NOT NULL, 
	tied BOOLEAN NOT NULL, 
	ran INTEGER, 
	failed INTEGER, 
	platforms TEXT, 
	rerun_disabled BOOLEAN, 
	incomplete BOOLEAN, 
	passed BLOB, 
	skipped BLOB, steps TEXT, step_error TEXT, stands_for TEXT, tested_at DATETIME, log TEXT, 
	CONSTRAINT pk_jobs PRIMARY KEY (id), 
	CONSTRAINT fk_jobs_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE, 
	CONSTRAINT uq_jobs_repository_id_run_id_digest UNIQUE (repository_id, run_id, digest)
);
INSERT INTO "jobs" VALUES(1,1,30000000108,'45ebab476bb1e4c62451',2,'legacy (ubuntu-latest)','','2026-12-31 09:37:44.000000','2026-12-31 09:37:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000108/job/30000000111','success',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(2,1,30000000108,'fdd205d243bcc10c4c21',1,'legacy (ubuntu-latest)','','2026-12-31 09:34:44.000000','2026-12-31 09:35:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000108/job/30000000110','failure',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[[1, "Install", "failure", "2026-12-31T09:34:44+00:00", "2026-12-31T09:35:14+00:00"], [2, "Test", "skipped", "2026-12-31T09:35:14+00:00", "2026-12-31T09:35:44+00:00"]]','["Install", "ERROR: Read timed out after 15 s", "2ab8898d65b0"]',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(3,1,30000000104,'45ebab476bb1e4c62451',2,'legacy (ubuntu-latest)','','2026-12-31 09:31:44.000000','2026-12-31 09:31:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000104/job/30000000107','success',1,2,0,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[{"runner": "pytest", "problem": "", "names_every_pass": false, "deselected": false, "muted": false, "task": "", "suites": ["old.test_legacy"], "suites_with_skips": [], "cached": [], "counts": [2, 0, 0], "failed": []}]');
INSERT INTO "jobs" VALUES(4,1,30000000104,'fdd205d243bcc10c4c21',1,'legacy (ubuntu-latest)','','2026-12-31 09:28:44.000000','2026-12-31 09:29:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000104/job/30000000106','failure',1,2,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[{"runner": "pytest", "problem": "", "names_every_pass": false, "deselected": false, "muted": false, "task": "", "suites": ["old.test_legacy"], "suites_with_skips": [], "cached": [], "counts": [1, 1, 0], "failed": [["old.test_legacy.TestViews", "test_slice"]]}]');
INSERT INTO "jobs" VALUES(5,1,30000000090,'16198d114bdaf696781b',2,'test (ubuntu-latest)','','2026-12-31 09:19:44.000000','2026-12-31 09:19:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000090/job/30000000094','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000001000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(6,1,30000000090,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-12-31 09:16:44.000000','2026-12-31 09:17:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000090/job/30000000092','failure',1,1,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(7,1,30000000078,'20b3601768e72ad6eb56',2,'shop (ubuntu-latest)','','2026-12-31 09:10:44.000000','2026-12-31 09:10:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000078/job/30000000082','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(8,1,30000000078,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-31 09:07:44.000000','2026-12-31 09:08:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000078/job/30000000080','failure',1,1,1,'["linux"]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(9,1,30000000074,'45ebab476bb1e4c62451',2,'legacy (ubuntu-latest)','','2026-12-30 20:04:44.000000','2026-12-30 20:04:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000074/job/30000000077','success',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(10,1,30000000074,'fdd205d243bcc10c4c21',1,'legacy (ubuntu-latest)','','2026-12-30 20:01:44.000000','2026-12-30 20:02:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000074/job/30000000076','failure',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[[1, "Install", "failure", "2026-12-30T20:01:44+00:00", "2026-12-30T20:02:14+00:00"], [2, "Test", "skipped", "2026-12-30T20:02:14+00:00", "2026-12-30T20:02:44+00:00"]]','["Install", "ERROR: Read timed out after 15 s", "2ab8898d65b0"]',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(11,1,30000000070,'45ebab476bb1e4c62451',2,'legacy (ubuntu-latest)','','2026-12-30 19:58:44.000000','2026-12-30 19:58:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000070/job/30000000073','success',1,2,0,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[{"runner": "pytest", "problem": "", "names_every_pass": false, "deselected": false, "muted": false, "task": "", "suites": ["old.test_legacy"], "suites_with_skips": [], "cached": [], "counts": [2, 0, 0], "failed": []}]');
INSERT INTO "jobs" VALUES(12,1,30000000070,'fdd205d243bcc10c4c21',1,'legacy (ubuntu-latest)','','2026-12-30 19:55:44.000000','2026-12-30 19:56:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000070/job/30000000072','failure',1,2,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[{"runner": "pytest", "problem": "", "names_every_pass": false, "deselected": false, "muted": false, "task": "", "suites": ["old.test_legacy"], "suites_with_skips": [], "cached": [], "counts": [1, 1, 0], "failed": [["old.test_legacy.TestViews", "test_slice"]]}]');
INSERT INTO "jobs" VALUES(13,1,30000000056,'16198d114bdaf696781b',2,'test (ubuntu-latest)','','2026-12-30 19:46:44.000000','2026-12-30 19:46:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000056/job/30000000060','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000001000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(14,1,30000000056,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-12-30 19:43:44.000000','2026-12-30 19:44:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000056/job/30000000058','failure',1,1,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(15,1,30000000044,'20b3601768e72ad6eb56',2,'shop (ubuntu-latest)','','2026-12-30 19:37:44.000000','2026-12-30 19:37:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000044/job/30000000048','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(16,1,30000000044,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-30 19:34:44.000000','2026-12-30 19:35:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000044/job/30000000046','failure',1,1,1,'["linux"]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(17,1,30000000040,'45ebab476bb1e4c62451',2,'legacy (ubuntu-latest)','','2026-12-30 06:31:44.000000','2026-12-30 06:31:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000040/job/30000000043','success',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(18,1,30000000040,'fdd205d243bcc10c4c21',1,'legacy (ubuntu-latest)','','2026-12-30 06:28:44.000000','2026-12-30 06:29:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000040/job/30000000042','failure',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[[1, "Install", "failure", "2026-12-30T06:28:44+00:00", "2026-12-30T06:29:14+00:00"], [2, "Test", "skipped", "2026-12-30T06:29:14+00:00", "2026-12-30T06:29:44+00:00"]]','["Install", "ERROR: Read timed out after 15 s", "2ab8898d65b0"]',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(19,1,30000000036,'45ebab476bb1e4c62451',2,'legacy (ubuntu-latest)','','2026-12-30 06:25:44.000000','2026-12-30 06:25:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000036/job/30000000039','success',1,2,0,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[{"runner": "pytest", "problem": "", "names_every_pass": false, "deselected": false, "muted": false, "task": "", "suites": ["old.test_legacy"], "suites_with_skips": [], "cached": [], "counts": [2, 0, 0], "failed": []}]');
INSERT INTO "jobs" VALUES(20,1,30000000036,'fdd205d243bcc10c4c21',1,'legacy (ubuntu-latest)','','2026-12-30 06:22:44.000000','2026-12-30 06:23:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000036/job/30000000038','failure',1,2,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[{"runner": "pytest", "problem": "", "names_every_pass": false, "deselected": false, "muted": false, "task": "", "suites": ["old.test_legacy"], "suites_with_skips": [], "cached": [], "counts": [1, 1, 0], "failed": [["old.test_legacy.TestViews", "test_slice"]]}]');
INSERT INTO "jobs" VALUES(21,1,30000000022,'16198d114bdaf696781b',2,'test (ubuntu-latest)','','2026-12-30 06:13:44.000000','2026-12-30 06:13:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000022/job/30000000026','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000001000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(22,1,30000000022,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-12-30 06:10:44.000000','2026-12-30 06:11:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000022/job/30000000024','failure',1,1,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(23,1,30000000010,'20b3601768e72ad6eb56',2,'shop (ubuntu-latest)','','2026-12-30 06:04:44.000000','2026-12-30 06:04:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000010/job/30000000014','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(24,1,30000000010,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-30 06:01:44.000000','2026-12-30 06:02:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000010/job/30000000012','failure',1,1,1,'["linux"]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(25,1,30000000100,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-12-31 09:25:44.000000','2026-12-31 09:26:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000100/job/30000000102','success',1,2,1,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(26,1,30000000096,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-12-31 09:22:44.000000','2026-12-31 09:23:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000096/job/30000000098','success',1,6,5,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(27,1,30000000084,'6e3b82f26aa7cd8293b9',1,'test api (ubuntu-latest)','','2026-12-31 09:13:44.000000','2026-12-31 09:14:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000084/job/30000000086','success',1,1,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(28,1,30000000084,'9a8520c7d41391c17346',1,'test worker (ubuntu-latest)','','2026-12-31 09:13:44.000000','2026-12-31 09:14:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000084/job/30000000088','success',1,1,0,'[]',0,0,X'3A3000000100000000000000100000000B00',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(29,1,30000000066,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-12-30 19:52:44.000000','2026-12-30 19:53:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000066/job/30000000068','success',1,2,1,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(30,1,30000000062,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-12-30 19:49:44.000000','2026-12-30 19:50:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000062/job/30000000064','success',1,6,5,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(31,1,30000000050,'6e3b82f26aa7cd8293b9',1,'test api (ubuntu-latest)','','2026-12-30 19:40:44.000000','2026-12-30 19:41:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000050/job/30000000052','success',1,1,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(32,1,30000000050,'9a8520c7d41391c17346',1,'test worker (ubuntu-latest)','','2026-12-30 19:40:44.000000','2026-12-30 19:41:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000050/job/30000000054','success',1,1,0,'[]',0,0,X'3A3000000100000000000000100000000B00',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(33,1,30000000032,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-12-30 06:19:44.000000','2026-12-30 06:20:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000032/job/30000000034','success',1,2,1,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(34,1,30000000028,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-12-30 06:16:44.000000','2026-12-30 06:17:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000028/job/30000000030','success',1,6,5,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(35,1,30000000016,'6e3b82f26aa7cd8293b9',1,'test api (ubuntu-latest)','','2026-12-30 06:07:44.000000','2026-12-30 06:08:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000016/job/30000000018','success',1,1,1,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(36,1,30000000016,'9a8520c7d41391c17346',1,'test worker (ubuntu-latest)','','2026-12-30 06:07:44.000000','2026-12-30 06:08:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000016/job/30000000020','success',1,1,0,'[]',0,0,X'3A3000000100000000000000100000000B00',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(37,1,30000000006,'172e414aaf041baa0cf0',1,'rerun-disabled (ubuntu-latest)','','2026-12-30 05:58:44.000000','2026-12-30 05:59:44.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000006/job/30000000008','success',1,1,0,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(38,1,30000000158,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-12-31 23:04:45.000000','2026-12-31 23:05:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000158/job/30000000160','failure',1,2,1,'[]',0,0,X'3A3000000100000000000000100000000200',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(39,1,30000000155,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-31 23:01:45.000000','2026-12-31 23:02:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000155/job/30000000156','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(40,1,30000000149,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-31 22:58:45.000000','2026-12-31 22:59:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000149/job/30000000151','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(41,1,30000000145,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-31 22:55:45.000000','2026-12-31 22:56:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000145/job/30000000147','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(42,1,30000000141,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-31 22:52:45.000000','2026-12-31 22:53:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000141/job/30000000143','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(43,1,30000000137,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-31 22:49:45.000000','2026-12-31 22:50:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000137/job/30000000139','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(44,1,30000000133,'befba3e38bb3697df86c',1,'shop (ubuntu-latest)','','2026-12-31 22:46:45.000000','2026-12-31 22:47:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000133/job/30000000135','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000002000300',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(45,1,30000000129,'172e414aaf041baa0cf0',1,'rerun-disabled (ubuntu-latest)','','2026-12-31 22:43:45.000000','2026-12-31 22:44:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000129/job/30000000131','success',1,1,0,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(46,1,30000000125,'172e414aaf041baa0cf0',1,'rerun-disabled (ubuntu-latest)','','2026-12-31 22:40:45.000000','2026-12-31 22:41:45.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000125/job/30000000127','success',1,1,0,'[]',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE repeats (
	job_id BIGINT NOT NULL, 
	passes INTEGER NOT NULL, 
	skips INTEGER NOT NULL, 
	tests BLOB NOT NULL, 
	CONSTRAINT pk_repeats PRIMARY KEY (job_id, passes, skips), 
	CONSTRAINT fk_repeats_jobs FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "repeats" VALUES(39,50,0,X'3A3000000100000000000000100000000300');
CREATE TABLE report_files (
	repository_id INTEGER NOT NULL, 
	digest BIGINT NOT NULL, 
	run_id BIGINT NOT NULL, 
	attempt INTEGER NOT NULL, 
	job TEXT NOT NULL, 
	source TEXT NOT NULL, 
	CONSTRAINT pk_report_files PRIMARY KEY (repository_id, digest), 
	CONSTRAINT fk_report_files_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE
);
INSERT INTO "report_files" VALUES(1,-600964667693398952,30000000090,1,'test (ubuntu-latest)','30000000093');
INSERT INTO "report_files" VALUES(1,2565499571231022973,30000000090,2,'test (ubuntu-latest)','30000000095');
INSERT INTO "report_files" VALUES(1,5114435335897853664,30000000078,1,'shop (ubuntu-latest)','30000000081');
INSERT INTO "report_files" VALUES(1,5771163732752736639,30000000078,2,'shop (ubuntu-latest)','30000000083');
INSERT INTO "report_files" VALUES(1,-368597155684048380,30000000056,1,'test (ubuntu-latest)','30000000059');
INSERT INTO "report_files" VALUES(1,-2451643310653806277,30000000056,2,'test (ubuntu-latest)','30000000061');
INSERT INTO "report_files" VALUES(1,-3178540387314791304,30000000044,1,'shop (ubuntu-latest)','30000000047');
INSERT INTO "report_files" VALUES(1,2256252562224529391,30000000044,2,'shop (ubuntu-latest)','30000000049');
INSERT INTO "report_files" VALUES(1,4764588873542188441,30000000022,1,'test (ubuntu-latest)','30000000025');
INSERT INTO "report_files" VALUES(1,-8035004381650857783,30000000022,2,'test (ubuntu-latest)','30000000027');
INSERT INTO "report_files" VALUES(1,-5815847585423860140,30000000010,1,'shop (ubuntu-latest)','30000000013');
INSERT INTO "report_files" VALUES(1,-7649665392257556621,30000000010,2,'shop (ubuntu-latest)','30000000015');
INSERT INTO "report_files" VALUES(1,-8749112038824842070,30000000100,1,'test (ubuntu-latest)','30000000103');
INSERT INTO "report_files" VALUES(1,-626765252251537623,30000000096,1,'test (windows-latest)','30000000099');
INSERT INTO "report_files" VALUES(1,-7776263829496168917,30000000084,1,'test api (ubuntu-latest)','30000000087');
INSERT INTO "report_files" VALUES(1,8191675434539993615,30000000084,1,'test worker (ubuntu-latest)','30000000089');
INSERT INTO "report_files" VALUES(1,-4903384373209522184,30000000066,1,'test (ubuntu-latest)','30000000069');
INSERT INTO "report_files" VALUES(1,7313084379752109175,30000000062,1,'test (windows-latest)','30000000065');
INSERT INTO "report_files" VALUES(1,-7508823429313616824,30000000050,1,'test api (ubuntu-latest)','30000000053');
INSERT INTO "report_files" VALUES(1,-2173491019684405912,30000000050,1,'test worker (ubuntu-latest)','30000000055');
INSERT INTO "report_files" VALUES(1,-7245111059504161125,30000000032,1,'test (ubuntu-latest)','30000000035');
INSERT INTO "report_files" VALUES(1,-5100520480134120811,30000000028,1,'test (windows-latest)','30000000031');
INSERT INTO "report_files" VALUES(1,8604758454698501544,30000000016,1,'test api (ubuntu-latest)','30000000019');
INSERT INTO "report_files" VALUES(1,-6551273059712219366,30000000016,1,'test worker (ubuntu-latest)','30000000021');
INSERT INTO "report_files" VALUES(1,986802600420010433,30000000006,1,'rerun-disabled (ubuntu-latest)','30000000009');
INSERT INTO "report_files" VALUES(1,2209330520964111019,30000000158,1,'test (ubuntu-latest)','30000000161');
INSERT INTO "report_files" VALUES(1,-2844469215558064266,30000000155,1,'shop (ubuntu-latest)','30000000157');
INSERT INTO "report_files" VALUES(1,-8670985748107224662,30000000149,1,'shop (ubuntu-latest)','30000000152');
INSERT INTO "report_files" VALUES(1,5270365499558805940,30000000145,1,'shop (ubuntu-latest)','30000000148');
INSERT INTO "report_files" VALUES(1,-1819600639606111144,30000000141,1,'shop (ubuntu-latest)','30000000144');
INSERT INTO "report_files" VALUES(1,2412377210208835132,30000000137,1,'shop (ubuntu-latest)','30000000140');
INSERT INTO "report_files" VALUES(1,3435705417755546228,30000000133,1,'shop (ubuntu-latest)','30000000136');
INSERT INTO "report_files" VALUES(1,-3524924469089854803,30000000129,1,'rerun-disabled (ubuntu-latest)','30000000132');
INSERT INTO "report_files" VALUES(1,97382075750442259,30000000125,1,'rerun-disabled (ubuntu-latest)','30000000128');
CREATE TABLE repositories (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	github_id BIGINT, 
	default_branch TEXT, 
	own_policy BLOB, 
	bots TEXT NOT NULL, 
	artifact_patterns TEXT, 
	runs_listed_at DATETIME, 
	listed_from DATETIME, 
	sweep_at DATETIME, 
	issues_read_at DATETIME, 
	issues_listed_at DATETIME, 
	open_numbers BLOB, 
	open_unlisted INTEGER, 
	synced_at DATETIME, next_test INTEGER DEFAULT '0' NOT NULL, edition INTEGER DEFAULT '0' NOT NULL, sync_error TEXT, starved_since DATETIME, 
	CONSTRAINT pk_repositories PRIMARY KEY (id), 
	CONSTRAINT uq_repositories_github_id UNIQUE (github_id), 
	CONSTRAINT uq_repositories_key UNIQUE ("key")
);
INSERT INTO "repositories" VALUES(1,'acme/widgets','acme/widgets',30000000002,'main',NULL,'[]',NULL,'2027-01-02 00:06:46.400361','2026-10-02 22:39:44.822270',NULL,'2027-01-02 00:06:46.502013','2027-01-02 00:06:46.502013',X'3B3000000100000700030001000500080000000A000000',0,'2027-01-02 00:06:46.400361',13,0,NULL,NULL);
CREATE TABLE reruns (
	repository_id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	asked_at DATETIME NOT NULL, 
	from_fork BOOLEAN NOT NULL, 
	reason TEXT NOT NULL, 
	answer TEXT NOT NULL, 
	CONSTRAINT pk_reruns PRIMARY KEY (repository_id, run_id), 
	CONSTRAINT fk_reruns_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE
);
INSERT INTO "reruns" VALUES(1,30000000158,'2026-12-31 23:06:46.219802',0,'In test (ubuntu-latest), test_new failed on trunk, and a re-run will show whether it is flaky.','started');
CREATE TABLE results (
	id INTEGER NOT NULL, 
	job_id BIGINT NOT NULL, 
	test INTEGER NOT NULL, 
	passes INTEGER NOT NULL, 
	failures INTEGER NOT NULL, 
	skips INTEGER NOT NULL, 
	muted BOOLEAN NOT NULL, 
	doubt TEXT, 
	file TEXT NOT NULL, 
	node_id TEXT NOT NULL, 
	message TEXT NOT NULL, crashed BOOLEAN DEFAULT 0 NOT NULL, shape TEXT DEFAULT '' NOT NULL, later_shapes TEXT DEFAULT '[]' NOT NULL, runner TEXT DEFAULT '' NOT NULL, cause TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (id), 
	CONSTRAINT fk_results_jobs FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE, 
	CONSTRAINT uq_results_job_id_test UNIQUE (job_id, test)
);
INSERT INTO "results" VALUES(1,4,0,0,1,0,0,NULL,'','old/test_legacy.py::TestViews::test_slice','assert 1 == 2
def test_slice(self):
>       assert size() == 2
E       assert 1 == 2

old/test_legacy.py:4: AssertionError',0,'44a2eb28d0','[]','pytest','');
INSERT INTO "results" VALUES(2,6,1,0,1,0,0,NULL,'','','Segmentation fault',1,'bf558482bc','[]','','');
INSERT INTO "results" VALUES(3,8,3,0,1,0,0,NULL,'test_shop.py','test_shop.py::test_price','TimeoutError: no reply in 3 seconds

def test_price():
        if os.environ["FAULT"] == "timeout":
>           raise TimeoutError("no reply in 3 seconds")
E           TimeoutError: no reply in 3 seconds

test_shop.py:6: TimeoutError',0,'77fc1b2c2e','[]','pytest','');
INSERT INTO "results" VALUES(4,12,0,0,1,0,0,NULL,'','old/test_legacy.py::TestViews::test_slice','assert 1 == 2
def test_slice(self):
>       assert size() == 2
E       assert 1 == 2

old/test_legacy.py:4: AssertionError',0,'44a2eb28d0','[]','pytest','');
INSERT INTO "results" VALUES(5,14,1,0,1,0,0,NULL,'','','Segmentation fault',1,'bf558482bc','[]','','');
INSERT INTO "results" VALUES(6,16,3,0,1,0,0,NULL,'test_shop.py','test_shop.py::test_price','TimeoutError: no reply in 3 seconds

def test_price():
        if os.environ["FAULT"] == "timeout":
>           raise TimeoutError("no reply in 3 seconds")
E           TimeoutError: no reply in 3 seconds

test_shop.py:6: TimeoutError',0,'77fc1b2c2e','[]','pytest','');
INSERT INTO "results" VALUES(7,20,0,0,1,0,0,NULL,'','old/test_legacy.py::TestViews::test_slice','assert 1 == 2
def test_slice(self):
>       assert size() == 2
E       assert 1 == 2

old/test_legacy.py:4: AssertionError',0,'44a2eb28d0','[]','pytest','');
INSERT INTO "results" VALUES(8,22,1,0,1,0,0,NULL,'','','Segmentation fault',1,'bf558482bc','[]','','');
INSERT INTO "results" VALUES(9,24,3,0,1,0,0,NULL,'test_shop.py','test_shop.py::test_price','TimeoutError: no reply in 3 seconds

def test_price():
        if os.environ["FAULT"] == "timeout":
>           raise TimeoutError("no reply in 3 seconds")
E           TimeoutError: no reply in 3 seconds

test_shop.py:6: TimeoutError',0,'77fc1b2c2e','[]','pytest','');
INSERT INTO "results" VALUES(10,25,4,1,1,0,0,NULL,'','','KeyError: ''size''',0,'9e3b769600','[]','','');
INSERT INTO "results" VALUES(11,26,5,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(12,26,6,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(13,26,7,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(14,26,8,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(15,26,9,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(16,27,10,1,1,0,0,NULL,'','','OSError: no route',0,'ffc38cc4ee','[]','pytest','');
INSERT INTO "results" VALUES(17,29,4,1,1,0,0,NULL,'','','KeyError: ''size''',0,'9e3b769600','[]','','');
INSERT INTO "results" VALUES(18,30,5,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(19,30,6,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(20,30,7,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(21,30,8,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(22,30,9,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(23,31,10,1,1,0,0,NULL,'','','OSError: no route',0,'ffc38cc4ee','[]','pytest','');
INSERT INTO "results" VALUES(24,33,4,1,1,0,0,NULL,'','','KeyError: ''size''',0,'9e3b769600','[]','','');
INSERT INTO "results" VALUES(25,34,5,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(26,34,6,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(27,34,7,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(28,34,8,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(29,34,9,1,1,0,0,NULL,'','','PermissionError: the file is in use',0,'f6fe60b71a','[]','','');
INSERT INTO "results" VALUES(30,35,10,1,1,0,0,NULL,'','','OSError: no route',0,'ffc38cc4ee','[]','pytest','');
INSERT INTO "results" VALUES(31,38,12,0,1,0,0,NULL,'','','AssertionError: 1 != 2',0,'53bb82a778','[]','','');
INSERT INTO "results" VALUES(32,45,1,50,0,0,0,NULL,'','','',0,'','[]','','It fails after test_unload.
pytest test_unload.py test_views.py');
INSERT INTO "results" VALUES(33,46,1,50,0,0,0,NULL,'','','',0,'','[]','','It fails after test_unload.
pytest test_unload.py test_views.py');
CREATE TABLE runs (
	repository_id INTEGER NOT NULL, 
	id BIGINT NOT NULL, 
	workflow TEXT NOT NULL, 
	event TEXT NOT NULL, 
	branch TEXT NOT NULL, 
	sha TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	from_fork BOOLEAN NOT NULL, 
	workflow_name TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	trusted BOOLEAN NOT NULL, 
	attempt INTEGER NOT NULL, 
	finished INTEGER NOT NULL, 
	started_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	url TEXT NOT NULL, 
	idle BOOLEAN NOT NULL, 
	conclusion TEXT NOT NULL, 
	read INTEGER NOT NULL, 
	unread_since DATETIME, 
	failing_since DATETIME, branch_guessed BOOLEAN DEFAULT 0 NOT NULL, passed_over BOOLEAN DEFAULT 0 NOT NULL, edition INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_runs PRIMARY KEY (repository_id, id), 
	CONSTRAINT fk_runs_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES(1,30000000006,'.github/workflows/nightly.yml','push','main','3d3ec1c41d9b9672762c791b577d4d6408087fdf','2026-12-30 05:58:44.000000',0,'Nightly','acme',1,1,1,'2026-12-30 05:58:44.000000','2026-12-30 05:59:44.000000','https://github.example/acme/widgets/actions/runs/30000000006',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000010,'.github/workflows/shop.yml','push','main','68b3498aa4c7433771c92865e06bf7669b929fdf','2026-12-30 06:01:44.000000',0,'Shop','acme',1,2,2,'2026-12-30 06:04:44.000000','2026-12-30 06:04:44.000000','https://github.example/acme/widgets/actions/runs/30000000010',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000016,'.github/workflows/services.yml','push','main','d6dd7670525b9d479ba80679e4a514fef33b121a','2026-12-30 06:07:44.000000',0,'Services','acme',1,1,1,'2026-12-30 06:07:44.000000','2026-12-30 06:08:44.000000','https://github.example/acme/widgets/actions/runs/30000000016',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000022,'.github/workflows/ci.yml','push','main','4e752a6116e57c65323a07ddd1a913e094087fb3','2026-12-30 06:10:44.000000',0,'CI','acme',1,2,2,'2026-12-30 06:13:44.000000','2026-12-30 06:13:44.000000','https://github.example/acme/widgets/actions/runs/30000000022',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000028,'.github/workflows/files.yml','push','main','0d0d578c197f9b0c65fbe6ab69eae9116a9211ce','2026-12-30 06:16:44.000000',0,'Files','acme',1,1,1,'2026-12-30 06:16:44.000000','2026-12-30 06:17:44.000000','https://github.example/acme/widgets/actions/runs/30000000028',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000032,'.github/workflows/ci.yml','push','main','47f1d74c4392560c6f4907e55af2c68600b10de8','2026-12-30 06:19:44.000000',0,'CI','acme',1,1,1,'2026-12-30 06:19:44.000000','2026-12-30 06:20:44.000000','https://github.example/acme/widgets/actions/runs/30000000032',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000036,'.github/workflows/ci.yml','push','main','7f9cee83aa28a159cca737f6abfd272425790fe4','2026-12-30 06:22:44.000000',0,'CI','acme',1,2,2,'2026-12-30 06:25:44.000000','2026-12-30 06:25:44.000000','https://github.example/acme/widgets/actions/runs/30000000036',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000040,'.github/workflows/ci.yml','push','main','e14bb1c593293ffda81aee56953e11907930d793','2026-12-30 06:28:44.000000',0,'CI','acme',1,2,2,'2026-12-30 06:31:44.000000','2026-12-30 06:31:44.000000','https://github.example/acme/widgets/actions/runs/30000000040',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000044,'.github/workflows/shop.yml','push','main','1013a9291f3dc8164e23639d66316c3e5b8312ca','2026-12-30 19:34:44.000000',0,'Shop','acme',1,2,2,'2026-12-30 19:37:44.000000','2026-12-30 19:37:44.000000','https://github.example/acme/widgets/actions/runs/30000000044',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000050,'.github/workflows/services.yml','push','main','7ed3f9141de04c36f2046aed2ac9fbf2cd290cfb','2026-12-30 19:40:44.000000',0,'Services','acme',1,1,1,'2026-12-30 19:40:44.000000','2026-12-30 19:41:44.000000','https://github.example/acme/widgets/actions/runs/30000000050',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000056,'.github/workflows/ci.yml','push','main','7e3e30f83d7b16ac1191068e36d4e912e32e4267','2026-12-30 19:43:44.000000',0,'CI','acme',1,2,2,'2026-12-30 19:46:44.000000','2026-12-30 19:46:44.000000','https://github.example/acme/widgets/actions/runs/30000000056',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000062,'.github/workflows/files.yml','push','main','c5ba932b4557ddc6d88f0b824dc4995986e6f990','2026-12-30 19:49:44.000000',0,'Files','acme',1,1,1,'2026-12-30 19:49:44.000000','2026-12-30 19:50:44.000000','https://github.example/acme/widgets/actions/runs/30000000062',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000066,'.github/workflows/ci.yml','push','main','4effad5b6d54be884891a8e8b2b27eba19019397','2026-12-30 19:52:44.000000',0,'CI','acme',1,1,1,'2026-12-30 19:52:44.000000','2026-12-30 19:53:44.000000','https://github.example/acme/widgets/actions/runs/30000000066',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000070,'.github/workflows/ci.yml','push','main','0f33c0c27fbdf79f794aff2d04e5c465c627298c','2026-12-30 19:55:44.000000',0,'CI','acme',1,2,2,'2026-12-30 19:58:44.000000','2026-12-30 19:58:44.000000','https://github.example/acme/widgets/actions/runs/30000000070',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000074,'.github/workflows/ci.yml','push','main','7db6e6eb6008a9230045a7798a381f6d082c733f','2026-12-30 20:01:44.000000',0,'CI','acme',1,2,2,'2026-12-30 20:04:44.000000','2026-12-30 20:04:44.000000','https://github.example/acme/widgets/actions/runs/30000000074',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000078,'.github/workflows/shop.yml','push','main','63f646a7e9978d85e217690fa467210cc270ee34','2026-12-31 09:07:44.000000',0,'Shop','acme',1,2,2,'2026-12-31 09:10:44.000000','2026-12-31 09:10:44.000000','https://github.example/acme/widgets/actions/runs/30000000078',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000084,'.github/workflows/services.yml','push','main','37b7afac0e8dd3116535d802b193e47b61196a59','2026-12-31 09:13:44.000000',0,'Services','acme',1,1,1,'2026-12-31 09:13:44.000000','2026-12-31 09:14:44.000000','https://github.example/acme/widgets/actions/runs/30000000084',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000090,'.github/workflows/ci.yml','push','main','04e6ab68d6736affcc653d479d727cc4def07a88','2026-12-31 09:16:44.000000',0,'CI','acme',1,2,2,'2026-12-31 09:19:44.000000','2026-12-31 09:19:44.000000','https://github.example/acme/widgets/actions/runs/30000000090',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000096,'.github/workflows/files.yml','push','main','7b85b3486539762bc643a37dc559414864e56a0b','2026-12-31 09:22:44.000000',0,'Files','acme',1,1,1,'2026-12-31 09:22:44.000000','2026-12-31 09:23:44.000000','https://github.example/acme/widgets/actions/runs/30000000096',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000100,'.github/workflows/ci.yml','push','main','9dc581f5f88bcd40a6f5b017118d726e36bb0546','2026-12-31 09:25:44.000000',0,'CI','acme',1,1,1,'2026-12-31 09:25:44.000000','2026-12-31 09:26:44.000000','https://github.example/acme/widgets/actions/runs/30000000100',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000104,'.github/workflows/ci.yml','push','main','5ab3536b9f996262ac7360b855e9828ebeccb0cf','2026-12-31 09:28:44.000000',0,'CI','acme',1,2,2,'2026-12-31 09:31:44.000000','2026-12-31 09:31:44.000000','https://github.example/acme/widgets/actions/runs/30000000104',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000108,'.github/workflows/ci.yml','push','main','72bdab9b46bfa06ba2e40c01fd84399d4e07aa98','2026-12-31 09:34:44.000000',0,'CI','acme',1,2,2,'2026-12-31 09:37:44.000000','2026-12-31 09:37:44.000000','https://github.example/acme/widgets/actions/runs/30000000108',0,'success',2,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000125,'.github/workflows/nightly.yml','push','main','6d37e764a2ad880f103ecafe37adc1e5f701b561','2026-12-31 22:40:45.000000',0,'Nightly','acme',1,1,1,'2026-12-31 22:40:45.000000','2026-12-31 22:41:45.000000','https://github.example/acme/widgets/actions/runs/30000000125',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000129,'.github/workflows/nightly.yml','push','main','cec3d7645c1fbac7e134ce6557262617f00ceaff','2026-12-31 22:43:45.000000',0,'Nightly','acme',1,1,1,'2026-12-31 22:43:45.000000','2026-12-31 22:44:45.000000','https://github.example/acme/widgets/actions/runs/30000000129',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000133,'.github/workflows/shop.yml','push','main','63f80574297c4ada9b075b4b883b8d9513631a11','2026-12-31 22:46:45.000000',0,'Shop','acme',1,1,1,'2026-12-31 22:46:45.000000','2026-12-31 22:47:45.000000','https://github.example/acme/widgets/actions/runs/30000000133',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000137,'.github/workflows/shop.yml','push','main','1c608e33909b9098c0bf0fad3daad2d3ee069acc','2026-12-31 22:49:45.000000',0,'Shop','acme',1,1,1,'2026-12-31 22:49:45.000000','2026-12-31 22:50:45.000000','https://github.example/acme/widgets/actions/runs/30000000137',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000141,'.github/workflows/shop.yml','push','main','f76311a8cae8e98277d74c562358ef901b3b172a','2026-12-31 22:52:45.000000',0,'Shop','acme',1,1,1,'2026-12-31 22:52:45.000000','2026-12-31 22:53:45.000000','https://github.example/acme/widgets/actions/runs/30000000141',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000145,'.github/workflows/shop.yml','push','main','0cf5b9c67802c06f589a5e5a2e2888f78c8fd152','2026-12-31 22:55:45.000000',0,'Shop','acme',1,1,1,'2026-12-31 22:55:45.000000','2026-12-31 22:56:45.000000','https://github.example/acme/widgets/actions/runs/30000000145',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000149,'.github/workflows/shop.yml','push','main','cda3015c1a1a507c76c9103e10436ad858c5d820','2026-12-31 22:58:45.000000',0,'Shop','acme',1,1,1,'2026-12-31 22:58:45.000000','2026-12-31 22:59:45.000000','https://github.example/acme/widgets/actions/runs/30000000149',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000155,'.github/workflows/shop.yml','pull_request','patch-2','5d6389364187c3e093ce89a399cd1f628f45aeaa','2026-12-31 23:01:45.000000',0,'Shop','acme',1,1,1,'2026-12-31 23:01:45.000000','2026-12-31 23:02:45.000000','https://github.example/acme/widgets/actions/runs/30000000155',0,'success',1,NULL,NULL,0,0,0);
INSERT INTO "runs" VALUES(1,30000000158,'.github/workflows/other.yml','push','main','894bb53aa1517840a78fe172b39b1da804801aec','2026-12-31 23:04:45.000000',0,'Other','acme',1,2,1,'2026-12-31 23:06:46.000000','2026-12-31 23:06:46.000000','https://github.example/acme/widgets/actions/runs/30000000158',0,'',1,'2026-12-31 23:06:46.219802',NULL,0,0,0);
CREATE TABLE sources (
	repository_id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	problem TEXT NOT NULL, 
	CONSTRAINT pk_sources PRIMARY KEY (repository_id, run_id, "key"), 
	CONSTRAINT fk_sources_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE
);
INSERT INTO "sources" VALUES(1,30000000108,'log 30000000110','');
INSERT INTO "sources" VALUES(1,30000000104,'log 30000000106','');
INSERT INTO "sources" VALUES(1,30000000104,'log 30000000107','');
INSERT INTO "sources" VALUES(1,30000000090,'30000000093','');
INSERT INTO "sources" VALUES(1,30000000090,'30000000095','');
INSERT INTO "sources" VALUES(1,30000000078,'30000000081','');
INSERT INTO "sources" VALUES(1,30000000078,'30000000083','');
INSERT INTO "sources" VALUES(1,30000000074,'log 30000000076','');
INSERT INTO "sources" VALUES(1,30000000070,'log 30000000072','');
INSERT INTO "sources" VALUES(1,30000000070,'log 30000000073','');
INSERT INTO "sources" VALUES(1,30000000056,'30000000059','');
INSERT INTO "sources" VALUES(1,30000000056,'30000000061','');
INSERT INTO "sources" VALUES(1,30000000044,'30000000047','');
INSERT INTO "sources" VALUES(1,30000000044,'30000000049','');
INSERT INTO "sources" VALUES(1,30000000040,'log 30000000042','');
INSERT INTO "sources" VALUES(1,30000000036,'log 30000000038','');
INSERT INTO "sources" VALUES(1,30000000036,'log 30000000039','');
INSERT INTO "sources" VALUES(1,30000000022,'30000000025','');
INSERT INTO "sources" VALUES(1,30000000022,'30000000027','');
INSERT INTO "sources" VALUES(1,30000000010,'30000000013','');
INSERT INTO "sources" VALUES(1,30000000010,'30000000015','');
INSERT INTO "sources" VALUES(1,30000000100,'30000000103','');
INSERT INTO "sources" VALUES(1,30000000096,'30000000099','');
INSERT INTO "sources" VALUES(1,30000000084,'30000000087','');
INSERT INTO "sources" VALUES(1,30000000084,'30000000089','');
INSERT INTO "sources" VALUES(1,30000000066,'30000000069','');
INSERT INTO "sources" VALUES(1,30000000062,'30000000065','');
INSERT INTO "sources" VALUES(1,30000000050,'30000000053','');
INSERT INTO "sources" VALUES(1,30000000050,'30000000055','');
INSERT INTO "sources" VALUES(1,30000000032,'30000000035','');
INSERT INTO "sources" VALUES(1,30000000028,'30000000031','');
INSERT INTO "sources" VALUES(1,30000000016,'30000000019','');
INSERT INTO "sources" VALUES(1,30000000016,'30000000021','');
INSERT INTO "sources" VALUES(1,30000000006,'30000000009','');
INSERT INTO "sources" VALUES(1,30000000158,'30000000161','');
INSERT INTO "sources" VALUES(1,30000000155,'30000000157','');
INSERT INTO "sources" VALUES(1,30000000149,'30000000152','');
INSERT INTO "sources" VALUES(1,30000000145,'30000000148','');
INSERT INTO "sources" VALUES(1,30000000141,'30000000144','');
INSERT INTO "sources" VALUES(1,30000000137,'30000000140','');
INSERT INTO "sources" VALUES(1,30000000133,'30000000136','');
INSERT INTO "sources" VALUES(1,30000000129,'30000000132','');
INSERT INTO "sources" VALUES(1,30000000125,'30000000128','');
INSERT INTO "sources" VALUES(1,30000000155,'fixes 1','');
CREATE TABLE tests (
	repository_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	suite TEXT NOT NULL, 
	name TEXT NOT NULL, scope TEXT DEFAULT '' NOT NULL, name_hash INTEGER DEFAULT '0' NOT NULL, stem_hash INTEGER, 
	CONSTRAINT pk_tests PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_tests_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "tests" VALUES(1,0,'old.test_legacy.TestViews','test_slice','',456683351,NULL);
INSERT INTO "tests" VALUES(1,1,'tests.test_views.TestViews','test_load','',272623465,NULL);
INSERT INTO "tests" VALUES(1,2,'tests.test_views.TestViews','test_sound','',2041066183,NULL);
INSERT INTO "tests" VALUES(1,3,'test_shop','test_price','',1619739241,NULL);
INSERT INTO "tests" VALUES(1,4,'tests.test_views.TestViews','test_closed','',1234117989,NULL);
INSERT INTO "tests" VALUES(1,5,'tests.test_io','test_0','',546690112,NULL);
INSERT INTO "tests" VALUES(1,6,'tests.test_io','test_1','',454446091,NULL);
INSERT INTO "tests" VALUES(1,7,'tests.test_io','test_2','',1469244630,NULL);
INSERT INTO "tests" VALUES(1,8,'tests.test_io','test_3','',1813085341,NULL);
INSERT INTO "tests" VALUES(1,9,'tests.test_io','test_4','',589510220,NULL);
INSERT INTO "tests" VALUES(1,10,'tests.test_health','test_ping','api',274074521,NULL);
INSERT INTO "tests" VALUES(1,11,'tests.test_health','test_ping','worker',274074521,NULL);
INSERT INTO "tests" VALUES(1,12,'tests.test_views.TestViews','test_new','',156191809,NULL);
CREATE TABLE unfinished_reads (
	repository_id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	count INTEGER NOT NULL, 
	began_at DATETIME NOT NULL, 
	CONSTRAINT pk_unfinished_reads PRIMARY KEY (repository_id, run_id), 
	CONSTRAINT fk_unfinished_reads_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE
);
CREATE TABLE unsent_comments (
	repository_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	CONSTRAINT pk_unsent_comments PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_unsent_comments_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
CREATE INDEX ix_runs_repository_id_created_at ON runs (repository_id, created_at);
CREATE INDEX ix_runs_repository_id_unread_since ON runs (repository_id, unread_since);
CREATE INDEX ix_jobs_repository_id_ended_at ON jobs (repository_id, ended_at);
CREATE INDEX ix_tests_repository_id_name_hash ON tests (repository_id, name_hash);
CREATE INDEX ix_tests_repository_id_stem_hash_number ON tests (repository_id, stem_hash, number) WHERE stem_hash IS NOT NULL;
CREATE INDEX ix_report_files_repository_id_run_id ON report_files (repository_id, run_id);
COMMIT;
