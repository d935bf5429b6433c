#include "git-compat-util.h"
#include "gettext.h"
#include "sigchain.h"
#include "string-list.h"
#include "trace2/analyze/metrics.h"
#include "trace2/collect/collector.h"
#include "trace2/collect/oom.h"
#include "trace2/collect/replace.h"
#include "trace2/collect/scrape.h"
#include "trace2/collect/socket.h"
#include "trace2/collect/spool.h"
#include "trace2/collect/witness.h"
#include "trace2/export/formats.h"
#include "trace2/read/event.h"
#include "trace2/read/proc.h"
#include "trace2/read/reader.h"
#include "trace2/read/server_log.h"
#include "trace2/send/clock.h"
#include "trace2/send/sender.h"

/*
 * With the 8 MiB of each stream socket and the 16 MiB of the sender, these
 * keep the whole process within 64 MiB.
 */
#define MAX_HELD (20 * 1024 * 1024)
#define MAX_LINE (1024 * 1024)

/* While more than this waits to be sent, we leave files in the spool. */
#define MAX_QUEUED (4 * 1024 * 1024)

#define POLL_MS	      100
#define SCAN_MS	      500
#define SETTLE_MS     1000
#define WARN_EVERY_MS 60000
#define LAST_PASS_MS  2000

/*
 * How long a command that looks complete waits for stragglers. A folder is
 * not read in order, and its event logs only once they have settled.
 */
#define SOCKET_LINGER_MS 250
#define SPOOL_LINGER_MS	 (3 * SCAN_MS + SETTLE_MS)

struct collector {
	struct tr2_collector_options *options;
	struct tr2_reader *reader;
	struct tr2_server_log *server_log; /* or NULL */
	struct tr2_socket sockets[2];
	struct tr2_spool spools[2];
	size_t sockets_nr, spools_nr;
	bool scanning[2];
	struct tr2_witness witness;
	struct tr2_oom oom;
	bool closing;

	struct pollfd *fds;
	size_t fds_alloc;

	struct tr2_metrics metrics;
	struct tr2_clues_history history;
	struct tr2_scrape scrape;
	struct tr2_scrape_health health;
	int64_t quiet_until;
};

static volatile sig_atomic_t stop_requested, reopen_requested;

static void handle_signal(int signo)
{
	if (signo == SIGHUP)
		reopen_requested = 1;
	else
		stop_requested = 1;
}

static int write_command(struct collector *c, struct tr2_rotated_file *file,
			 const struct tr2_format *format,
			 const struct tr2_command *command,
			 const struct tr2_clues *clues)
{
	struct tr2_export export;
	int ret;

	if (!file->path)
		return 0;
	tr2_export_begin(&export, format, &c->options->export);
	tr2_export_command(&export, command, clues);
	ret = tr2_export_end(&export);
	if (!ret)
		ret = tr2_rotated_write(file, export.out.buf, export.out.len);
	strbuf_release(&export.out);
	return ret;
}

/* The files that a command was read from, until we know if they can go. */
struct claim {
	struct collector *collector;
	struct string_list processes;
};

static void judge(const struct claim *claim, enum tr2_spool_verdict verdict)
{
	struct collector *c = claim->collector;

	for (size_t i = 0; i < c->spools_nr; i++)
		tr2_spool_judge(&c->spools[i], &claim->processes, verdict);
}

static void settle(struct claim *claim, enum tr2_spool_verdict verdict)
{
	judge(claim, verdict);
	string_list_clear(&claim->processes, 0);
	free(claim);
}

static void settle_sent(enum tr2_sender_fate fate, void *claim)
{
	static const enum tr2_spool_verdict verdicts[] = {
		[TR2_SENDER_TAKEN] = TR2_SPOOL_REMOVE,
		[TR2_SENDER_UNDELIVERED] = TR2_SPOOL_RESEND,
		[TR2_SENDER_REFUSED] = TR2_SPOOL_LEAVE,
	};

	settle(claim, verdicts[fate]);
}

/* Leave a command that may not be whole yet to the next collector. */
static int park(struct collector *c, const struct tr2_command *command)
{
	const struct tr2_collector_options *options = c->options;
	const char *folder = options->spool_path ? options->spool_path :
						   options->live_path;
	const char *name = tr2_sid_last_part(command->root->sid);
	struct tr2_export export;
	char *path, *stem;
	int ret;

	if (!folder || !tr2_spool_is_process(name))
		return -1;

	/* Not the name of the file that it came from, which is to be removed. */
	path = xstrfmt("%s/%s.%" PRId64, folder, name, tr2_clock_ms());
	/* One temporary name, so that SIGKILL leaves at most one such file. */
	stem = xstrfmt("%s/.parked", folder);
	tr2_export_begin(&export, &tr2_format_tree, &options->export);
	tr2_export_command(&export, command, NULL);
	ret = tr2_export_end(&export) ||
	      tr2_replace_file(path, stem, &export.out, 0600);
	strbuf_release(&export.out);
	free(stem);
	free(path);
	return ret;
}

/* Count and write a command. Return -1 if some of that failed. */
static int store(struct collector *c, const struct tr2_command *command,
		 const struct tr2_clues *clues, bool keep)
{
	struct tr2_collector_options *options = c->options;
	int ret = 0;

	c->health.commands++;
	c->health.kept += keep;
	if (options->metrics_path)
		tr2_metrics_add(&c->metrics, command, clues);
	if (write_command(c, &options->log, &tr2_format_fields, command, clues)) {
		c->health.not_logged++;
		ret = -1;
	}
	if (keep &&
	    write_command(c, &options->output, options->format, command, clues)) {
		c->health.not_written++;
		ret = -1;
	}
	return ret;
}

/* Whether a later collector is likely to find the RPC that is not logged yet. */
static bool has_rpc_under_way(struct collector *c, const struct tr2_command *command)
{
	return c->server_log && tr2_server_log_expects(c->server_log, command);
}

static void handle_command(const struct tr2_command *command, void *data)
{
	struct collector *c = data;
	struct tr2_collector_options *options = c->options;
	struct claim *claim = xmalloc(sizeof(*claim));
	bool keep = (options->output.path || options->sender) &&
		    tr2_keep(&options->keep, command);
	bool resent = false, may_lack_parts = command->parent_runs;
	struct tr2_clues clues;

	*claim = (struct claim){ c, STRING_LIST_INIT_DUP };
	for (size_t i = 0; i < c->spools_nr; i++) {
		tr2_spool_list(&c->spools[i], command, &claim->processes);
		resent |= tr2_spool_is_resent(&c->spools[i], command);
		may_lack_parts |= tr2_spool_came_late(&c->spools[i], command);
	}
	if (c->closing && (may_lack_parts || has_rpc_under_way(c, command)) &&
	    !resent && !park(c, command)) {
		settle(claim, TR2_SPOOL_REMOVE);
		return;
	}

	/* A command that is sent again must not pass for a repeated request. */
	tr2_clues_evaluate(&clues, command, resent ? NULL : &c->history);
	if (!resent && store(c, command, &clues, keep))
		judge(claim, TR2_SPOOL_LEAVE);
	if (options->sender && (keep || resent)) {
		judge(claim, TR2_SPOOL_HOLD);
		tr2_sender_add(options->sender, command, &clues, settle_sent, claim);
	} else {
		settle(claim, TR2_SPOOL_REMOVE);
	}
}

/*
 * A process writes its record, then removes its status file, and then ends.
 * Ask in an order that cannot miss one which does so meanwhile.
 */
static bool is_yet_to_report(const char *name, int64_t pid, int64_t ago_us,
			     void *data)
{
	struct collector *c = data;

	if (tr2_proc_has_run_for(pid, ago_us))
		return true;

	/* The live folder is last. It serves for other containers as well. */
	for (size_t i = c->spools_nr; i--;)
		if (tr2_spool_has_unread(&c->spools[i], name))
			return true;
	return false;
}

static const struct tr2_request *find_request(const struct tr2_command *command,
					      void *data)
{
	struct collector *c = data;

	return tr2_server_log_find(c->server_log, command);
}

static bool awaits_request(const char *id, const struct tr2_process *root,
			   uint64_t *until_ms, void *data)
{
	struct collector *c = data;

	return tr2_server_log_awaits(c->server_log, id, root, until_ms);
}

static bool is_serving(const char *correlation_id, const char *command,
		       int64_t time_us, void *data)
{
	struct collector *c = data;

	return tr2_witness_is_serving(&c->witness, correlation_id, command, time_us);
}

static void handle_problem(const char *source, uint64_t line,
			   const char *message, void *data)
{
	struct collector *c = data;
	int64_t now = tr2_clock_ms();

	if (now < c->quiet_until)
		return;
	c->quiet_until = now + WARN_EVERY_MS;
	if (line)
		warning("%s:%" PRIu64 ": %s", source, line, message);
	else
		warning("%s: %s", source, message);
}

static int write_metrics(struct collector *c)
{
	const struct tr2_sender *sender = c->options->sender;
	const struct tr2_socket *stream = &c->sockets[0];
	struct tr2_scrape_health *health = &c->health;

	if (!c->scrape.path)
		return 0;
	health->read = tr2_reader_stats(c->reader);
	health->server_log = c->server_log ? tr2_server_log_stats(c->server_log) : NULL;
	health->sent = sender ? tr2_sender_stats(sender) : NULL;
	/* Its first descriptor is the one that listens. */
	health->clients = stream->nr ? stream->nr - 1 : 0;
	health->evicted_clients = stream->evicted;
	health->spool_errors = c->spools[0].errors + c->spools[1].errors;
	health->live_overflows =
		c->spools[0].overflows + c->spools[1].overflows;
	return tr2_scrape_write(&c->scrape, health);
}

static void read_sockets(struct collector *c, int timeout_ms)
{
	size_t nr = 0;

	for (size_t i = 0; i < c->sockets_nr; i++) {
		ALLOC_GROW(c->fds, nr + c->sockets[i].nr, c->fds_alloc);
		COPY_ARRAY(c->fds + nr, c->sockets[i].fds, c->sockets[i].nr);
		nr += c->sockets[i].nr;
	}
	if (c->options->sender)
		tr2_sender_poll(c->options->sender, c->fds, nr, timeout_ms);
	else
		poll(c->fds, nr, timeout_ms);

	nr = 0;
	for (size_t i = 0; i < c->sockets_nr; i++) {
		COPY_ARRAY(c->sockets[i].fds, c->fds + nr, c->sockets[i].nr);
		nr += c->sockets[i].nr;
		tr2_socket_read(&c->sockets[i]);
	}
}

/* Return true while a pass over some folder is under way. */
static bool read_spools(struct collector *c, bool begin)
{
	const struct tr2_sender *sender = c->options->sender;
	bool backed_up = sender &&
			 tr2_sender_stats(sender)->queued_bytes > MAX_QUEUED;
	bool busy = false;

	for (size_t i = 0; i < c->spools_nr; i++) {
		if (c->scanning[i] ||
		    (begin && (c->spools[i].witness || !backed_up)))
			c->scanning[i] = tr2_spool_step(&c->spools[i]);
		busy |= c->scanning[i];
	}
	return busy;
}

static void run(struct collector *c)
{
	struct tr2_collector_options *options = c->options;
	int64_t linger_ms = c->spools_nr ? SPOOL_LINGER_MS : SOCKET_LINGER_MS;
	int64_t next_scan = 0, next_log = 0, next_metrics = 0;
	bool scanning = false;

	while (!stop_requested) {
		int64_t now = tr2_clock_ms();
		bool begin_scan = !scanning && now >= next_scan;

		if (c->server_log && now >= next_log) {
			tr2_server_log_read(c->server_log);
			next_log = now + POLL_MS;
		}

		/* The rest of a command may be further on in the folder. */
		if (!scanning)
			tr2_reader_tick(c->reader, now, linger_ms,
					options->wait_ms);
		if (begin_scan) {
			next_scan = now + SCAN_MS;
			tr2_oom_look(&c->oom);
			options->keep.oom_us = c->oom.rose_us;
		}
		scanning = read_spools(c, begin_scan);
		if (options->once && !scanning)
			return;

		if (now >= next_metrics) {
			write_metrics(c);
			next_metrics = now + options->metrics_interval_ms;
		}
		if (reopen_requested) {
			reopen_requested = 0;
			tr2_rotated_close(&options->output);
			tr2_rotated_close(&options->log);
		}
		read_sockets(c, scanning ? 0 : POLL_MS);
	}
}

/*
 * A folder is not listed in an instant. We may have read a parent but missed
 * the file of its child, which the next collector would count as a command of
 * its own. So look once more for processes that began after any that we hold.
 * What is new in that pass has the same trouble, and is parked.
 */
static void read_stragglers(struct collector *c)
{
	int64_t deadline = tr2_clock_ms() + LAST_PASS_MS;
	const char *oldest = NULL;

	for (size_t i = 0; i < c->spools_nr; i++)
		tr2_spool_finish(&c->spools[i]);
	for (size_t i = 0; i < c->spools_nr; i++)
		oldest = tr2_spool_oldest(&c->spools[i], oldest);
	if (!oldest)
		return;
	for (size_t i = 0; i < c->spools_nr; i++)
		tr2_spool_begin_last_pass(&c->spools[i], oldest);
	for (size_t i = 0; i < c->spools_nr; i++) {
		while (tr2_spool_step(&c->spools[i]) && tr2_clock_ms() < deadline)
			; /* nothing */
		tr2_spool_finish(&c->spools[i]);
	}
}

static int add_socket(struct collector *c, const char *path, bool datagram)
{
	struct tr2_socket *sock = &c->sockets[c->sockets_nr];

	if (!path)
		return 0;
	*sock = (struct tr2_socket){ .path = path,
				     .datagram = datagram,
				     .reader = c->reader };
	c->sockets_nr++;
	return tr2_socket_open(sock, c->options->socket_mode);
}

static int add_spool(struct collector *c, const char *path, bool live)
{
	struct tr2_spool *spool = &c->spools[c->spools_nr];

	if (!path)
		return 0;
	*spool = (struct tr2_spool){
		.path = path,
		.reader = c->reader,
		.witness = live ? &c->witness : NULL,
		.patience_ms = c->options->wait_ms,
		.settle_ms = c->options->once ? 0 : SETTLE_MS,
	};
	c->spools_nr++;
	return tr2_spool_open(spool);
}

static int start(struct collector *c)
{
	struct tr2_collector_options *options = c->options;

	/* A long log takes seconds, for which no client should have to wait. */
	if (c->server_log && tr2_server_log_read(c->server_log))
		return error(_("cannot read all of the server's log"));

	/* The sockets come first: if they are in use, so are the files. */
	if (add_socket(c, options->stream_path, false) ||
	    add_socket(c, options->datagram_path, true) ||
	    add_spool(c, options->spool_path, false) ||
	    add_spool(c, options->live_path, true) ||
	    (options->output.path && tr2_rotated_open(&options->output)) ||
	    (options->log.path && tr2_rotated_open(&options->log)))
		return -1;
	return write_metrics(c);
}

static void add_server_log(struct collector *c, struct tr2_reader_options *reader_options)
{
	struct tr2_server_log_options options = {
		.paths = &c->options->server_logs,
		.follow = !c->options->once,
		.wait_ms = c->options->wait_ms,
		.problem_fn = handle_problem,
		.data = c,
	};

	if (!options.paths->nr)
		return;
	c->server_log = tr2_server_log_new(&options);
	reader_options->request_fn = find_request;
	reader_options->awaits_request_fn = awaits_request;
}

int tr2_collector_run(struct tr2_collector_options *options)
{
	struct collector c = { .options = options };
	struct tr2_reader_options reader_options = {
		.command_fn = handle_command,
		.problem_fn = handle_problem,
		.is_running_fn = is_yet_to_report,
		.is_serving_fn = options->live_path ? is_serving : NULL,
		.data = &c,
		.max_memory = MAX_HELD,
		.max_line = MAX_LINE,
	};
	int ret;

	sigchain_push(SIGTERM, handle_signal);
	sigchain_push(SIGINT, handle_signal);
	sigchain_push(SIGHUP, handle_signal);
#ifdef SIGXFSZ
	sigchain_push(SIGXFSZ, SIG_IGN);
#endif
	if (options->sender)
		tr2_sender_stop_on(options->sender, &stop_requested);
	add_server_log(&c, &reader_options);
	c.reader = tr2_reader_new(&reader_options);
	tr2_metrics_init(&c.metrics, options->export.gitaly);

	tr2_witness_init(&c.witness);
	tr2_oom_start(&c.oom, options->oom_path);
	c.scrape = (struct tr2_scrape){
		.path = options->metrics_path,
		.metrics = &c.metrics,
		.oom = &c.oom,
		.witness = options->live_path ? &c.witness : NULL,
	};
	ret = start(&c);
	if (!ret)
		run(&c);

	for (size_t i = 0; i < c.sockets_nr; i++)
		tr2_socket_close(&c.sockets[i]);
	c.closing = true;
	read_stragglers(&c);
	tr2_reader_flush(c.reader);
	if (options->sender) {
		/* Write them now too, in case we are killed while we send. */
		if (!ret)
			write_metrics(&c);
		tr2_sender_finish(options->sender);
	}
	for (size_t i = 0; i < c.spools_nr; i++)
		tr2_spool_close(&c.spools[i]);
	if (!ret)
		ret = write_metrics(&c);

	tr2_metrics_release(&c.metrics);
	tr2_clues_history_release(&c.history);
	tr2_witness_release(&c.witness);
	tr2_reader_free(c.reader);
	tr2_server_log_free(c.server_log);
	tr2_rotated_close(&options->output);
	tr2_rotated_close(&options->log);
	free(c.fds);
	if (options->once && (c.health.not_written || c.health.not_logged))
		return -1;
	return ret;
}
