#ifndef TR2_READ_PROC_H
#define TR2_READ_PROC_H

/* A status file is only as fresh as its last change; /proc knows better. */

struct tr2_process;

struct tr2_proc {
	int64_t cpu_us, rss_kb;
};

/* Where /proc cannot tell, the answer is that of the status file. */
void tr2_proc_usage(const struct tr2_process *process, struct tr2_proc *now);

#endif /* TR2_READ_PROC_H */
