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
	commented BOOLEAN NOT NULL, 
	CONSTRAINT pk_advice PRIMARY KEY (repository_id, head), 
	CONSTRAINT fk_advice_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE authors (
	repository_id INTEGER NOT NULL, 
	login TEXT NOT NULL, 
	can_write BOOLEAN NOT NULL, 
	checked_at DATETIME NOT NULL, 
	CONSTRAINT pk_authors PRIMARY KEY (repository_id, login), 
	CONSTRAINT fk_authors_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "authors" VALUES(1,'maintainer',1,'2026-01-07 09:27:03.426583');
INSERT INTO "authors" VALUES(1,'warden',1,'2026-01-05 09:21:02.036332');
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
	failures TEXT, 
	CONSTRAINT pk_excerpts PRIMARY KEY (repository_id, run_id, digest, source), 
	CONSTRAINT fk_excerpts_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE
);
CREATE TABLE former_names (
	"key" TEXT NOT NULL, 
	repository_id INTEGER NOT NULL, 
	CONSTRAINT pk_former_names PRIMARY KEY ("key"), 
	CONSTRAINT fk_former_names_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "former_names" VALUES('acme/gadgets',1);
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
for i in $(seq 50); do pytest tests/test_net.py::test_dns || break; done
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- To run it without failing CI, add the label `muted`.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNqFkNFuwjAMRf/Fjyggp4UO8h08UVVVKIZVrEkXG/FQ5d9Joj2OTYqsyPfmXDsLPMMoQq63AgYqrJo16jXujngwlTaoN1tdY70/gQImcsm0xeZ8xoZsvd+lrnX8pEAXMBIepMDPicajG+hf4ESTDyMxmLYFIRbe5No7kqSW68UxqAVYrGQe38d5TlkK5i8rVx+m/BgmO3iGTsHwad0tz7LA6td4LLnF/kaOiR38LRBzxlju/fU96vsxkvyxbjGlj3H3DPsJblGhAn34wGLWR0RTzgm6GGPXxRcboHKU -->','[]','maintainer',1,0,'2026-01-05 09:21:00.000000','2026-01-05 09:21:01.000000',NULL,0);
INSERT INTO "issues" VALUES(1,2,'https://github.example/acme/widgets/issues/2','UNSTABLE CI / docs','<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

<!-- flakewarden:v1 eNqFzEEOgyAQRuG7zBqbGaRG5hxd2ZiG1H/BQmwA48J493IDty8v30lHjrUifUIlJct26Fg6fr7YqxVleTjpuR8nMlSA1Cbn2Y3eCy+DtBpSOZCxkNa8w9D2a1qJ6YtbcMW65YhC+p6vP0+GJgc= -->','[]','maintainer',1,0,'2026-01-05 09:21:00.000000','2026-01-05 09:21:01.000000',NULL,0);
INSERT INTO "issues" VALUES(1,3,'https://github.example/acme/widgets/issues/3','DISABLED MULTIPLE flaky tests in tests.test_io','disable the following tests:
```
test_0 (tests.test_io): windows
test_1 (tests.test_io): windows
test_2 (tests.test_io): windows
test_3 (tests.test_io): windows
```

These tests flaked in CI. The first flake on trunk was at [`68b3498a`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000014).

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

- `test_0 (tests.test_io)`: Muted on windows. To be let back in: 2 of 30 passes in a row; 2 days without a failure, of 3 days.
- `test_1 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 2 days without a failure, of 3 days.
- `test_2 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 2 days without a failure, of 3 days.
- `test_3 (tests.test_io)`: Muted on windows. To be let back in: 0 of 30 passes in a row; no trunk pass on windows yet; 2 days without a failure, of 3 days.

### Evidence on `test_0 (tests.test_io)`

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| windows | 3 | 5 | 60.0% |

- 2026-01-05 09:11 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000022/job/30000000026) on `main` at `4e752a61`, and passed on a retry
- 2026-01-05 09:08 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000016/job/30000000020) on `main` at `d6dd7670`, and passed on a retry
- 2026-01-05 09:05 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000014) on `main` at `68b3498a`, and passed on a retry

| Times | Latest failures |
|--:|---|
| 3 | `AssertionError: 1 != 2` |

<details><summary>One in full</summary>

```text
AssertionError: 1 != 2
```

</details>

### To reproduce it

```text
for i in $(seq 50); do pytest tests/test_io.py::test_0 || break; done
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- To enable it now, close this issue. To enable it on one platform, edit its line in the list.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNrtkl9vwiAUxb/LfVzQXGj9Uz6HTxrTYL11RAsOMGYx/e4DZvag1WV73RJCmvb0nHt+cIHNe72xAWRwJ2Jgj2RoW6v4AgSK6Qj5CCcLrKTgEvm45AUW8yUwODsdApkb6SxLZxLFuCrKOcck9UQmiipRtFgKVTUTAZ9RtdemoW+zOuqs0+RBrlYQyAc/TnutbfyYn0pgF2heldnRFuQFXgY9xRJ6Bs3B+uTF+zV7YIfJzgcV0mzdKURTBseDCq11XRoDztps7dnDmt3G8mqGOZYvEGVemdf1h8Guea5WuxjdHtT+ngiWV5ujsztH3qc05Wvb3tOf5qIM3k6awjPC+WyCI7WPjQQTbHj2WDFeDrNPkV8tnun7/jFZ/mfIDjBDhr9hJv6Z/ZhZ8c/sIbN1/wGJfanz -->','["flaky-test", "muted"]','warden',1,0,'2026-01-05 09:21:01.000000','2026-01-07 09:27:03.000000',NULL,0);
INSERT INTO "issues" VALUES(1,4,'https://github.example/acme/widgets/issues/4','DISABLED test_closed (tests.test_views.TestViews)','Platforms: linux

3 flakes in the last 14 days, on linux. The first flake on trunk was at [`68b3498a`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000012).

cc @acme/views

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

This issue disables nothing while it is closed.

<!-- flakewarden:v1 eNptjsEKgzAQRP9ljyXaxJhgc+pHSA+KSNRtK9SkmLRSxH9vzLH0Mgwzb4ddofu0nfWg/PxCAvaJBodWhwAymsmEsoSKkp5UxhRlac445UUFBJZ59B7NDyojmiuapULygosddYgmQChzIa6DKPRVhtQuBmcHqoaz7ic8vkdcHDQEJpzsPOJe1eDReZfu2kYgLYO9RJTEsu0f1uEAZIX+rs0tWLXC4f//FWwE4kFYZ1vTbF+rdEyC -->','["flaky-test", "owner: acme/views", "skipped"]','warden',0,0,'2026-01-05 09:21:01.000000','2026-01-06 09:24:02.000000','2026-01-05 09:21:01.000000',0);
INSERT INTO "issues" VALUES(1,5,'https://github.example/acme/widgets/issues/5','DISABLED test_odd[a b `` long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long lon… ecc266079b','Platforms: windows

3 flakes in the last 14 days, on windows. The first flake on trunk was at [`68b3498a`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000014).

cc @acme/views

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

Muted on windows. To be let back in: 2 of 30 passes in a row; 2 days without a failure, of 3 days.

### Evidence

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| windows | 3 | 5 | 60.0% |

- 2026-01-05 09:11 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000022/job/30000000026) on `main` at `4e752a61`, and passed on a retry
- 2026-01-05 09:08 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000016/job/30000000020) on `main` at `d6dd7670`, and passed on a retry
- 2026-01-05 09:05 UTC: failed in [`test (windows-latest)`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000014) on `main` at `68b3498a`, and passed on a retry

| Times | Latest failures |
|--:|---|
| 3 | `AssertionError: 1 != 2` |

<details><summary>One in full</summary>

```text
AssertionError: 1 != 2
```

</details>

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNrtU9FuwiAU/ZXlPi7YQa2t5WkfYfagayq1t45owQGuWUz/fYBmD9O4fcASckMuh3Pv5RxO0HzWjXbAnTkiAX1AhW0tfAJSmuYTyiZ0tqAlTxmnLMnYlE7nSyAwGOkcqh/QIkILTtOknGZzRgPUIioPEhnmTZuXs65gPqsHhcYCX8Gz2PT49CFxsFCde6itVBv8tYkee20kBpYVOLTOJiHWkStZ+O1LZCXxsNZtuxKvqnlYrx/2Wm3/w99CBeQE1gkXFOmPDlv/ooe9cJ02fZRwkKrVZ/k2b0JtPYKf4NHDWVnQKCBbUMrjiva5XLip8BJGAp00XrJuL3bXPqDZheZg9NagtaGasLXurs2YezMG6PtRorvnq2hVZ1Ds/EQpScnt3v2I/q+oXSj5PcU9/DiOVTV+AehGDmc= -->','["flaky-test", "owner: acme/views", "muted"]','warden',1,0,'2026-01-05 09:21:01.000000','2026-01-07 09:27:03.000000',NULL,0);
INSERT INTO "issues" VALUES(1,6,'https://github.example/acme/widgets/issues/6','DISABLED test_slice (tests.test_views.TestViews)','Platforms: linux

3 flakes in the last 14 days, on linux. The first flake on trunk was at [`68b3498a`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000012).

cc @acme/views

<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->

### Status

Skipped on linux. To be muted: 100 of 150 passes on linux; 2 of 3 trunk jobs there.

### Evidence

| Platform | Failed in | Of jobs | Rate |
|---|--:|--:|--:|
| linux | 3 | 3 | 100.0% |

- 2026-01-05 09:11 UTC: failed in [`test (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000022/job/30000000024) on `main` at `4e752a61`, and passed on a retry
- 2026-01-05 09:08 UTC: failed in [`test (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000016/job/30000000018) on `main` at `d6dd7670`, and passed on a retry
- 2026-01-05 09:05 UTC: failed in [`test (ubuntu-latest)`](https://github.example/acme/widgets/actions/runs/30000000010/job/30000000012) on `main` at `68b3498a`, and passed on a retry

| Times | Latest failures |
|--:|---|
| 3 | `AssertionError: 1 != 2` |

<details><summary>One in full</summary>

```text
AssertionError: 1 != 2
```

</details>

### To reproduce it

```text
for i in $(seq 50); do pytest tests/test_views.py::TestViews::test_slice || break; done
```

### What you can do

- Fix the test: this issue closes by itself once it has proved sound.
- To try a fix, write `Fixes` and this issue''s number in the pull request, which then runs it.
- To run it without failing CI, add the label `muted`.
- To enable it now, close this issue. To enable it on one platform, remove the platform from the first line.
- To keep this issue as it is, add the label `flakewarden: hold`.

<!-- flakewarden:v1 eNqFkNFuwiAUht/lXC7YHaiztld7CLMLTUNQTx2xhQ7o3GL67oOqN9NsCSEEPv7znXOG7bfc2gBVcAMxsD0Z2ksVL0CgWMyQz/BlhWUleIU8m/Mc8+UaGJycDoHML7SY0KJCkZX5fMkxoWoIVvqj7nva3wp5IhM/lirHbU4kilJE0p4MOQ/VBl7VrqPnT00nD/XFS3ptdvSvWEeddZpSygYC+eCztMspK1vF49uUyqZH6VsdQ9kZfFAhpd9EGfStCo113STUajN8JZXduzKH1MgZniLOywInGb5CrKaVLC74Q9c1jAwa7WLxplXH+45wfg3pnT048j7VUl7a5n7UizjqhH4MmsJfE0pQHL05prCr3YYjMsEe91CP41jX4w/hKpvq -->','["flaky-test", "owner: acme/views", "skipped"]','warden',1,0,'2026-01-05 09:21:01.000000','2026-01-07 09:27:03.000000',NULL,0);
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
	skipped BLOB, 
	CONSTRAINT pk_jobs PRIMARY KEY (id), 
	CONSTRAINT fk_jobs_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE, 
	CONSTRAINT uq_jobs_repository_id_run_id_digest UNIQUE (repository_id, run_id, digest)
);
INSERT INTO "jobs" VALUES(1,1,30000000036,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-01-05 09:19:00.000000','2026-01-05 09:20:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000036/job/30000000038','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000000000100',NULL);
INSERT INTO "jobs" VALUES(2,1,30000000032,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-01-05 09:16:00.000000','2026-01-05 09:17:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000032/job/30000000034','failure',1,2,1,'[]',0,0,X'3A3000000100000000000000100000000000',NULL);
INSERT INTO "jobs" VALUES(3,1,30000000028,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-01-05 09:13:00.000000','2026-01-05 09:14:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000028/job/30000000030','success',1,2,0,'[]',0,0,X'3A30000001000000000001001000000000000100',NULL);
INSERT INTO "jobs" VALUES(4,1,30000000022,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-01-05 09:10:00.000000','2026-01-05 09:11:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000022/job/30000000026','success',1,37,6,'[]',0,0,X'3B3000000100001E0002000000000002001D00',NULL);
INSERT INTO "jobs" VALUES(5,1,30000000022,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-01-05 09:10:00.000000','2026-01-05 09:11:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000022/job/30000000024','success',1,33,2,'[]',0,0,X'3B3000000100001E0002000000000002001D00',NULL);
INSERT INTO "jobs" VALUES(6,1,30000000016,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-01-05 09:07:00.000000','2026-01-05 09:08:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000016/job/30000000020','success',1,37,6,'[]',0,0,X'3B3000000100001E0002000000000002001D00',NULL);
INSERT INTO "jobs" VALUES(7,1,30000000016,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-01-05 09:07:00.000000','2026-01-05 09:08:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000016/job/30000000018','success',1,33,2,'[]',0,0,X'3B3000000100001E0002000000000002001D00',NULL);
INSERT INTO "jobs" VALUES(8,1,30000000010,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-01-05 09:04:00.000000','2026-01-05 09:05:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000010/job/30000000014','success',1,37,6,'[]',0,0,X'3B3000000100001E0002000000000002001D00',NULL);
INSERT INTO "jobs" VALUES(9,1,30000000010,'cea52f3d7139dffb7325',1,'test (ubuntu-latest)','','2026-01-05 09:04:00.000000','2026-01-05 09:05:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000010/job/30000000012','success',1,33,2,'[]',0,0,X'3B3000000100001E0002000000000002001D00',NULL);
INSERT INTO "jobs" VALUES(10,1,30000000006,'172e414aaf041baa0cf0',1,'rerun-disabled (ubuntu-latest)','','2026-01-05 09:01:00.000000','2026-01-05 09:02:00.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000006/job/30000000008','success',1,1,0,'[]',0,0,X'3A3000000100000000000000100000000000',NULL);
INSERT INTO "jobs" VALUES(11,1,30000000053,'172e414aaf041baa0cf0',1,'rerun-disabled (ubuntu-latest)','','2026-01-06 09:22:02.000000','2026-01-06 09:23:02.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000053/job/30000000055','success',1,2,0,'[]',0,0,X'3A3000000100000000000000100000000000',NULL);
INSERT INTO "jobs" VALUES(12,1,30000000053,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-01-06 09:22:02.000000','2026-01-06 09:23:02.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000053/job/30000000057','success',1,3,0,'[]',0,0,X'3A300000010000000000020010000000000022002700',NULL);
INSERT INTO "jobs" VALUES(13,1,30000000059,'172e414aaf041baa0cf0',1,'rerun-disabled (ubuntu-latest)','','2026-01-07 09:25:02.000000','2026-01-07 09:26:02.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000059/job/30000000061','success',1,2,0,'[]',0,0,X'3A3000000100000000000000100000000000',NULL);
INSERT INTO "jobs" VALUES(14,1,30000000059,'cae271f1cf6140614df4',1,'test (windows-latest)','','2026-01-07 09:25:02.000000','2026-01-07 09:26:02.000000','["ubuntu-latest"]','https://github.example/acme/widgets/actions/runs/30000000059/job/30000000063','success',1,3,0,'[]',0,0,X'3A300000010000000000020010000000000022002700',NULL);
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
	synced_at DATETIME, 
	CONSTRAINT pk_repositories PRIMARY KEY (id), 
	CONSTRAINT uq_repositories_github_id UNIQUE (github_id), 
	CONSTRAINT uq_repositories_key UNIQUE ("key")
);
INSERT INTO "repositories" VALUES(1,'acme/widgets','acme/widgets',30000000002,'main',NULL,'[]',NULL,'2026-01-07 09:27:03.184034','2025-12-24 09:27:03.184034',NULL,'2026-01-07 09:27:03.426583','2026-01-07 09:27:03.426583',X'3A30000001000000000004001000000001000200030005000600',0,'2026-01-07 09:27:03.184034');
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
	message TEXT NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (id), 
	CONSTRAINT fk_results_jobs FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE, 
	CONSTRAINT uq_results_job_id_test UNIQUE (job_id, test)
);
INSERT INTO "results" VALUES(1,2,1,0,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(2,5,32,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(3,5,33,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(4,4,34,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(5,4,35,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(6,4,36,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(7,4,37,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(8,4,38,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(9,4,39,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(10,7,32,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(11,7,33,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(12,6,34,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(13,6,35,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(14,6,36,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(15,6,37,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(16,6,38,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(17,6,39,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(18,9,32,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(19,9,33,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(20,8,34,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(21,8,35,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(22,8,36,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(23,8,37,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(24,8,38,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(25,8,39,1,1,0,0,NULL,'','','AssertionError: 1 != 2');
INSERT INTO "results" VALUES(26,11,32,50,0,0,0,'shared title','','','');
INSERT INTO "results" VALUES(27,13,32,50,0,0,0,'shared title','','','');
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
	failing_since DATETIME, branch_guessed BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_runs PRIMARY KEY (repository_id, id), 
	CONSTRAINT fk_runs_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES(1,30000000006,'.github/workflows/ci.yml','push','main','3d3ec1c41d9b9672762c791b577d4d6408087fdf','2026-01-05 09:01:00.000000',0,'CI','acme',1,1,1,'2026-01-05 09:01:00.000000','2026-01-05 09:02:00.000000','https://github.example/acme/widgets/actions/runs/30000000006',0,'success',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000010,'.github/workflows/ci.yml','push','main','68b3498aa4c7433771c92865e06bf7669b929fdf','2026-01-05 09:04:00.000000',0,'CI','acme',1,1,1,'2026-01-05 09:04:00.000000','2026-01-05 09:05:00.000000','https://github.example/acme/widgets/actions/runs/30000000010',0,'success',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000016,'.github/workflows/ci.yml','push','main','d6dd7670525b9d479ba80679e4a514fef33b121a','2026-01-05 09:07:00.000000',0,'CI','acme',1,1,1,'2026-01-05 09:07:00.000000','2026-01-05 09:08:00.000000','https://github.example/acme/widgets/actions/runs/30000000016',0,'success',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000022,'.github/workflows/ci.yml','push','main','4e752a6116e57c65323a07ddd1a913e094087fb3','2026-01-05 09:10:00.000000',0,'CI','acme',1,1,1,'2026-01-05 09:10:00.000000','2026-01-05 09:11:00.000000','https://github.example/acme/widgets/actions/runs/30000000022',0,'success',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000028,'.github/workflows/ci.yml','push','main','0d0d578c197f9b0c65fbe6ab69eae9116a9211ce','2026-01-05 09:13:00.000000',0,'CI','acme',1,1,1,'2026-01-05 09:13:00.000000','2026-01-05 09:14:00.000000','https://github.example/acme/widgets/actions/runs/30000000028',0,'success',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000032,'.github/workflows/ci.yml','push','main','47f1d74c4392560c6f4907e55af2c68600b10de8','2026-01-05 09:16:00.000000',0,'CI','acme',1,1,1,'2026-01-05 09:16:00.000000','2026-01-05 09:17:00.000000','https://github.example/acme/widgets/actions/runs/30000000032',0,'failure',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000036,'.github/workflows/ci.yml','push','main','7f9cee83aa28a159cca737f6abfd272425790fe4','2026-01-05 09:19:00.000000',0,'CI','acme',1,1,1,'2026-01-05 09:19:00.000000','2026-01-05 09:20:00.000000','https://github.example/acme/widgets/actions/runs/30000000036',0,'success',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000053,'.github/workflows/ci.yml','push','main','037bb62cd992f33a10e6021afd551106ef002295','2026-01-06 09:22:02.000000',0,'CI','acme',1,1,1,'2026-01-06 09:22:02.000000','2026-01-06 09:23:02.000000','https://github.example/acme/widgets/actions/runs/30000000053',0,'success',1,NULL,NULL,0);
INSERT INTO "runs" VALUES(1,30000000059,'.github/workflows/ci.yml','push','main','4f0af07e00fa36f09ecf3c0e057be33dff9f2446','2026-01-07 09:25:02.000000',0,'CI','acme',1,1,1,'2026-01-07 09:25:02.000000','2026-01-07 09:26:02.000000','https://github.example/acme/widgets/actions/runs/30000000059',0,'success',1,NULL,NULL,0);
CREATE TABLE sources (
	repository_id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	problem TEXT NOT NULL, 
	CONSTRAINT pk_sources PRIMARY KEY (repository_id, run_id, "key"), 
	CONSTRAINT fk_sources_runs FOREIGN KEY(repository_id, run_id) REFERENCES runs (repository_id, id) ON DELETE CASCADE
);
INSERT INTO "sources" VALUES(1,30000000036,'30000000039','');
INSERT INTO "sources" VALUES(1,30000000032,'30000000035','');
INSERT INTO "sources" VALUES(1,30000000028,'30000000031','');
INSERT INTO "sources" VALUES(1,30000000022,'30000000025','');
INSERT INTO "sources" VALUES(1,30000000022,'30000000027','');
INSERT INTO "sources" VALUES(1,30000000016,'30000000019','');
INSERT INTO "sources" VALUES(1,30000000016,'30000000021','');
INSERT INTO "sources" VALUES(1,30000000010,'30000000013','');
INSERT INTO "sources" VALUES(1,30000000010,'30000000015','');
INSERT INTO "sources" VALUES(1,30000000006,'30000000009','');
INSERT INTO "sources" VALUES(1,30000000053,'30000000056','');
INSERT INTO "sources" VALUES(1,30000000053,'30000000058','');
INSERT INTO "sources" VALUES(1,30000000059,'30000000062','');
INSERT INTO "sources" VALUES(1,30000000059,'30000000064','');
CREATE TABLE tests (
	repository_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	suite TEXT NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_tests PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_tests_repositories FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "tests" VALUES(1,0,'tests.test_views.TestViews','test_sound');
INSERT INTO "tests" VALUES(1,1,'tests.test_views.TestViews','test_suspect');
INSERT INTO "tests" VALUES(1,2,'tests.test_rest','test_0');
INSERT INTO "tests" VALUES(1,3,'tests.test_rest','test_1');
INSERT INTO "tests" VALUES(1,4,'tests.test_rest','test_2');
INSERT INTO "tests" VALUES(1,5,'tests.test_rest','test_3');
INSERT INTO "tests" VALUES(1,6,'tests.test_rest','test_4');
INSERT INTO "tests" VALUES(1,7,'tests.test_rest','test_5');
INSERT INTO "tests" VALUES(1,8,'tests.test_rest','test_6');
INSERT INTO "tests" VALUES(1,9,'tests.test_rest','test_7');
INSERT INTO "tests" VALUES(1,10,'tests.test_rest','test_8');
INSERT INTO "tests" VALUES(1,11,'tests.test_rest','test_9');
INSERT INTO "tests" VALUES(1,12,'tests.test_rest','test_10');
INSERT INTO "tests" VALUES(1,13,'tests.test_rest','test_11');
INSERT INTO "tests" VALUES(1,14,'tests.test_rest','test_12');
INSERT INTO "tests" VALUES(1,15,'tests.test_rest','test_13');
INSERT INTO "tests" VALUES(1,16,'tests.test_rest','test_14');
INSERT INTO "tests" VALUES(1,17,'tests.test_rest','test_15');
INSERT INTO "tests" VALUES(1,18,'tests.test_rest','test_16');
INSERT INTO "tests" VALUES(1,19,'tests.test_rest','test_17');
INSERT INTO "tests" VALUES(1,20,'tests.test_rest','test_18');
INSERT INTO "tests" VALUES(1,21,'tests.test_rest','test_19');
INSERT INTO "tests" VALUES(1,22,'tests.test_rest','test_20');
INSERT INTO "tests" VALUES(1,23,'tests.test_rest','test_21');
INSERT INTO "tests" VALUES(1,24,'tests.test_rest','test_22');
INSERT INTO "tests" VALUES(1,25,'tests.test_rest','test_23');
INSERT INTO "tests" VALUES(1,26,'tests.test_rest','test_24');
INSERT INTO "tests" VALUES(1,27,'tests.test_rest','test_25');
INSERT INTO "tests" VALUES(1,28,'tests.test_rest','test_26');
INSERT INTO "tests" VALUES(1,29,'tests.test_rest','test_27');
INSERT INTO "tests" VALUES(1,30,'tests.test_rest','test_28');
INSERT INTO "tests" VALUES(1,31,'tests.test_rest','test_29');
INSERT INTO "tests" VALUES(1,32,'tests.test_views.TestViews','test_slice');
INSERT INTO "tests" VALUES(1,33,'tests.test_views.TestViews','test_closed');
INSERT INTO "tests" VALUES(1,34,'tests.test_io','test_0');
INSERT INTO "tests" VALUES(1,35,'tests.test_io','test_1');
INSERT INTO "tests" VALUES(1,36,'tests.test_io','test_2');
INSERT INTO "tests" VALUES(1,37,'tests.test_io','test_3');
INSERT INTO "tests" VALUES(1,38,'tests.test_io','test_4');
INSERT INTO "tests" VALUES(1,39,'tests.test_views.TestViews','test_odd[a
b `` long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long ]');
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
COMMIT;
