#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"

/* Waits, and the time of children. role.c and peer.c choose among these. */

/* clang-format off */
const struct tr2_activity tr2_activities_of_roles[TR2_ROLE_NR + 1] = {
	[TR2_ROLE_CORE] = {
		.name = "cpu-wait",
		.title = N_("waiting for a core"),
		.kind = TR2_ACTIVITY_WAIT,
		.causes = TR2_LIST("cpu-contention", "cpu-quota"),
		.advice = N_(
			"Other processes had the cores, or a CPU quota was "
			"used up. Run fewer jobs at once, or raise the limit."),
	},
	[TR2_ROLE_DISK] = {
		.name = "disk-wait",
		.title = N_("waiting for the disk"),
		.kind = TR2_ACTIVITY_WAIT,
		.causes = TR2_LIST("cold-cache"),
		.advice = N_(
			"The files were not in the page cache. If this "
			"recurs, leave more memory to it."),
	},
	[TR2_ROLE_FSYNC] = {
		.name = "fsync-wait",
		.title = N_("waiting for fsync"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("core.fsync", "core.fsyncMethod",
			"core.fsyncObjectFiles"),
		.causes = TR2_LIST("slow-fsync"),
		.advice = N_(
			"core.fsyncMethod=batch flushes many loose objects at "
			"once."),
	},
	[TR2_ROLE_LOCK] = {
		.name = "lock-wait",
		.title = N_("waiting for a lock"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("core.filesRefLockTimeout",
			"core.packedRefsTimeout", "reftable.lockTimeout"),
		.causes = TR2_LIST("lock-wait"),
		.advice = N_(
			"Find who else writes there, with git trace2 ps."),
	},
	[TR2_ROLE_ASLEEP] = {
		.name = "asleep",
		.title = N_("asleep in a system call"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"This is mostly a network or FUSE file system, a "
			"virus scanner, or swapping; or the process was "
			"stopped. strace -T shows which call."),
	},
	[TR2_ROLE_SENDER] = {
		.name = "input-wait",
		.title = N_("waiting for the caller to send"),
		.kind = TR2_ACTIVITY_WAIT,
		.causes = TR2_LIST("slow-client"),
		.advice = N_(
			"Git was ready. Look at whoever writes to it, and at "
			"the network between."),
	},
	[TR2_ROLE_READER] = {
		.name = "output-wait",
		.title = N_("waiting for the caller to read"),
		.kind = TR2_ACTIVITY_WAIT,
		.causes = TR2_LIST("slow-client"),
		.advice = N_(
			"Git was ready. Look at whoever reads its output, and "
			"at the network or terminal between."),
	},
	[TR2_ROLE_NAME_LOOKUP] = {
		.name = "name-lookup",
		.title = N_("waiting for DNS"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"Check the name servers and search domains in "
			"resolv.conf, or try --ipv4."),
	},
	[TR2_ROLE_CONNECTION] = {
		.name = "connection",
		.title = N_("waiting for the connection to open"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"The server is far, or overloaded, or one of its "
			"addresses does not answer. Try --ipv4, and check the "
			"route and firewall."),
	},
	[TR2_ROLE_TLS] = {
		.name = "tls",
		.title = N_("waiting for the TLS handshake"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("http.sslBackend"),
		.advice = N_(
			"Each new connection pays for this. Look at the "
			"distance to the server, its load, and anything "
			"between that inspects TLS."),
	},
	[TR2_ROLE_PROXY] = {
		.name = "proxy",
		.title = N_("waiting for the proxy, or the server behind it"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("http.proxy", "remote.*.proxy",
			"core.gitProxy"),
		.advice = N_(
			"Compare with a direct connection: set no_proxy for "
			"this host, or unset http.proxy and https_proxy."),
	},
	[TR2_ROLE_SSH] = {
		.name = "ssh",
		.title = N_("waiting for ssh to log in and start the server"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("core.sshCommand"),
		.advice = N_(
			"Reuse connections with ControlMaster and "
			"ControlPersist. ssh -v shows what is slow: DNS, "
			"GSSAPI, many keys, or the shell on the server."),
	},
	[TR2_ROLE_SERVER_FIRST] = {
		.name = "server-first-answer",
		.title = N_("waiting for the server's first answer"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("protocol.version"),
		.advice = N_(
			"The time is the server's or the network's: "
			"authentication, a queue, or many refs. Trace Git "
			"there."),
	},
	[TR2_ROLE_SERVER_REFS] = {
		.name = "server-refs",
		.title = N_("waiting for the server to list its refs"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("protocol.version"),
		.advice = N_(
			"The server has many refs, or loose ones, or the link "
			"is slow. protocol.version=2, a narrow refspec and "
			"--no-tags ask for fewer."),
	},
	[TR2_ROLE_SERVER_NEGOTIATION] = {
		.name = "server-negotiation",
		.title = N_("waiting for the server in negotiation"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("fetch.negotiationAlgorithm"),
		.advice = N_(
			"Each round is a trip to the server. "
			"fetch.negotiationAlgorithm=skipping or "
			"--negotiation-tip needs fewer."),
	},
	[TR2_ROLE_SERVER_PACK] = {
		.name = "server-pack",
		.title = N_("waiting for the server to build the pack"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"The server counts and compresses objects before it "
			"sends any. Trace Git there: it may lack a bitmap, or "
			"need a repack."),
	},
	[TR2_ROLE_DOWNLOAD] = {
		.name = "download",
		.title = N_("waiting for data from the server"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"The network, or the server, is the limit. Fetch less "
			"with --filter=blob:none, --depth or --single-branch, "
			"or from a mirror nearby."),
	},
	[TR2_ROLE_UPLOAD] = {
		.name = "upload",
		.title = N_("waiting for the server to take the pack"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("push.negotiate", "http.postBuffer"),
		.advice = N_(
			"The network, or the server, is the limit. If the "
			"pack is larger than the change, try push.negotiate, "
			"or fetch first."),
	},
	[TR2_ROLE_SERVER_AFTER_PACK] = {
		.name = "server-after-pack",
		.title = N_("waiting for the server after it had the pack"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"The server checks the pack and runs its hooks then, "
			"and perhaps maintenance. Trace Git there, and look "
			"at pre-receive and post-receive."),
	},
	[TR2_ROLE_REQUESTS] = {
		.name = "many-requests",
		.title = N_("waiting for the answers to many requests"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("http.maxRequests"),
		.advice = N_(
			"With the dumb HTTP protocol, each loose object takes "
			"a request. Serve the repository with git "
			"http-backend, or repack it there."),
	},
	[TR2_ROLE_RETRY] = {
		.name = "retry-wait",
		.title = N_("waiting to try a request again"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("http.maxRetries", "http.retryAfter"),
		.advice = N_(
			"The server has asked Git to slow down. Send fewer "
			"requests, or have its rate limit raised."),
	},
	[TR2_ROLE_SERVER] = {
		.name = "server",
		.title = N_("waiting for the server or the network"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"Trace Git on the server. GIT_TRACE_PACKET and "
			"GIT_TRACE_CURL show the time of each message."),
	},
	[TR2_ROLE_START_UP] = {
		.name = "start-up",
		.title = N_("starting processes"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("start_command", "finish_command",
			"trace2_initialize_fl"),
		.advice = N_(
			"Each process costs a millisecond or more before it "
			"does any work, so start fewer. A script can do more "
			"with each, by --stdin or --batch; a server needs "
			"fewer requests, as from clients that poll less."),
	},
	[TR2_ROLE_HOOK] = {
		.name = "hook",
		.title = N_("waiting for a hook"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("core.hooksPath"),
		.causes = TR2_LIST("slow-hook"),
		.advice = N_(
			"Speed it up, or move its work to the background. "
			"update and reference-transaction may run for each "
			"ref; pre-receive runs once."),
	},
	[TR2_ROLE_PACK_HOOK] = {
		.name = "pack-hook",
		.title = N_("waiting for the hook that makes the pack"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("uploadpack.packObjectsHook"),
		.advice = N_(
			"uploadpack.packObjectsHook, or the cache behind it, "
			"had not answered. Look at its own log."),
	},
	[TR2_ROLE_CREDENTIALS] = {
		.name = "credential-helper",
		.title = N_("waiting for the credential helper"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("credential.helper",
			"credential.*.helper"),
		.advice = N_(
			"Git asks each credential.helper in turn. Put a quick "
			"one first, such as cache, and remove those that are "
			"not needed."),
	},
	[TR2_ROLE_SIGNER] = {
		.name = "signer",
		.title = N_("waiting for the program that signs or verifies signatures"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("commit.gpgSign", "tag.gpgSign",
			"gpg.program", "gpg.format", "log.showSignature",
			"merge.verifySignatures"),
		.advice = N_(
			"It runs once for each signature. Look at gpg.program "
			"and its agent, or do without: --no-gpg-sign, "
			"--no-show-signature, no %G in a format."),
	},
	[TR2_ROLE_FILTER] = {
		.name = "filter",
		.title = N_("waiting for a clean or smudge filter"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("filter.*.clean", "filter.*.smudge"),
		.advice = N_(
			"It is started for each file. filter.<driver>.process "
			"serves all with one process; or narrow its pattern "
			"in .gitattributes."),
	},
	[TR2_ROLE_FILTER_PROCESS] = {
		.name = "filter-process",
		.title = N_("waiting for a filter process"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("filter.*.process"),
		.advice = N_(
			"Narrow its pattern in .gitattributes. If it is Git "
			"LFS, it may be downloading: see GIT_LFS_SKIP_SMUDGE "
			"and lfs.concurrenttransfers."),
	},
	[TR2_ROLE_TEXTCONV] = {
		.name = "textconv",
		.title = N_("waiting for a textconv program"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("diff.*.textconv", "diff.*.cachetextconv"),
		.advice = N_(
			"It runs for each version of each file. Keep its "
			"results with diff.<driver>.cachetextconv, or use "
			"--no-textconv."),
	},
	[TR2_ROLE_EXTERNAL_DIFF] = {
		.name = "external-diff",
		.title = N_("waiting for an external diff program"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("diff.external", "diff.*.command"),
		.advice = N_(
			"It runs for each file. Try --no-ext-diff, and check "
			"diff.external and GIT_EXTERNAL_DIFF."),
	},
	[TR2_ROLE_MERGE_DRIVER] = {
		.name = "merge-driver",
		.title = N_("waiting for a merge driver"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("merge.*.driver"),
		.advice = N_(
			"It runs for each file that both sides have changed. "
			"Speed up merge.<driver>.driver, or narrow its "
			"pattern in .gitattributes."),
	},
	[TR2_ROLE_ARCHIVE_FILTER] = {
		.name = "archive-filter",
		.title = N_("waiting for the program that compresses the archive"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("tar.*.command"),
		.advice = N_(
			"Compress less, as with -1, or put a parallel program "
			"into tar.<format>.command."),
	},
	[TR2_ROLE_FSMONITOR] = {
		.name = "fsmonitor",
		.title = N_("waiting for the file system monitor"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("core.fsmonitor"),
		.advice = N_(
			"It costs more than it saves here. Check the hook or "
			"daemon in core.fsmonitor, or turn that off."),
	},
	[TR2_ROLE_SUBMODULE] = {
		.name = "submodule",
		.title = N_("waiting for submodules"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("submodule.fetchJobs", "submodule.recurse",
			"fetch.recurseSubmodules", "diff.ignoreSubmodules",
			"status.submoduleSummary", "submodule.*.ignore"),
		.advice = N_(
			"Each has processes of its own. Fetch or update them "
			"in parallel with --jobs or submodule.fetchJobs; skip "
			"them with --no-recurse-submodules, or in status and "
			"diff with --ignore-submodules=dirty."),
	},
	[TR2_ROLE_MAINTENANCE] = {
		.name = "maintenance",
		.title = N_("waiting for maintenance in the foreground"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("maintenance.autoDetach", "gc.autoDetach",
			"maintenance.auto", "receive.autogc", "gc.auto",
			"gc.autoPackLimit"),
		.advice = N_(
			"Most of it goes into the background, unless "
			"maintenance.autoDetach or gc.autoDetach is false. To "
			"wait for none of it, run it on a schedule, and set "
			"maintenance.auto=false, or on a server "
			"receive.autogc=false."),
	},
	[TR2_ROLE_LAZY_FETCH] = {
		.name = "lazy-fetch",
		.title = N_("waiting for objects that this partial clone lacks"),
		.kind = TR2_ACTIVITY_WAIT,
		.settings = TR2_LIST("remote.*.partialclonefilter"),
		.causes = TR2_LIST("lazy-fetch"),
		.advice = N_(
			"Each miss is a trip to the server. git backfill "
			"fetches many at once; --no-renames and leaving out "
			"--stat avoid some."),
	},
	[TR2_ROLE_ALTERNATE_REFS] = {
		.name = "alternate-refs",
		.title = N_("listing the refs of alternates"),
		.settings = TR2_LIST("core.alternateRefsPrefixes",
			"core.alternateRefsCommand"),
		.causes = TR2_LIST("many-refs"),
		.advice = N_(
			"core.alternateRefsPrefixes=refs/heads/ lists fewer; "
			"a client may then send objects that the alternate "
			"has."),
	},
	[TR2_ROLE_CONNECTIVITY] = {
		.name = "check-connectivity",
		.title = N_("checking that new commits are complete"),
		.settings = TR2_LIST("receive.hideRefs", "transfer.hideRefs",
			"core.commitGraph"),
		.causes = TR2_LIST("many-refs", "loose-refs"),
		.advice = N_(
			"Git walks from the new commits until it meets "
			"existing refs, all of which it loads. A commit-graph "
			"and fewer refs make that cheaper."),
	},
	[TR2_ROLE_PUSH] = {
		.name = "pack-for-push",
		.title = N_("packing the objects to push"),
		.settings = TR2_LIST("push.negotiate", "pack.useSparse",
			"pack.window", "pack.compression", "core.compression"),
		.advice = N_(
			"If that is more than has changed, Git did not know "
			"what the server has, as in a shallow clone or one "
			"that is behind. Set push.negotiate=true, or fetch "
			"first, with --unshallow if need be."),
	},
	[TR2_ROLE_PROGRAM] = {
		.name = "program",
		.title = N_("waiting for another program"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"The time is that program's, and not Git's."),
	},
	[TR2_ROLE_PAGER_OR_WORK] = {
		.name = "pager-or-work",
		.title = N_("working, or waiting for the pager"),
		.kind = TR2_ACTIVITY_WAIT,
		.advice = N_(
			"This kind of log cannot tell which. Trace the "
			"command again with git --no-pager."),
	},
	[TR2_ROLE_EDITOR] = {
		.name = "editor",
		.title = N_("in the editor"),
		.kind = TR2_ACTIVITY_PERSON,
	},
	[TR2_ROLE_PAGER] = {
		.name = "pager",
		.title = N_("in the pager"),
		.kind = TR2_ACTIVITY_PERSON,
	},
	[TR2_ROLE_PROMPT] = {
		.name = "prompt",
		.title = N_("at a prompt"),
		.kind = TR2_ACTIVITY_PERSON,
	},
	{ 0 }
};
/* clang-format on */
