# Prometheus alerts on the metrics of "git trace2 collect".
# The thresholds are a starting point; the dashboard shows what is normal.

groups:
  - name: git
    rules:
      - alert: GitServingFails
        expr: |
          sum by (instance, command) (rate(git_command_outcomes_total{
            command=~"upload-pack|receive-pack", outcome=~"error|killed|crashed"}[10m]))
            / sum by (instance, command) (rate(git_command_duration_seconds_count[10m]))
            > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.command }} fails on {{ $labels.instance }}"

      - alert: GitProcessesKilled
        expr: increase(git_incidents_total{outcome="killed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Git was killed at work on {{ $labels.instance }}"
          description: A time-out, a client that gave up, or the OOM killer. "git trace2 show --outcome=killed" has where it was.

      - alert: GitProcessesCrash
        expr: increase(git_incidents_total{outcome="crashed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Git has crashed on {{ $labels.instance }}"
          description: The kept traces have it, for "git trace2 show --outcome=crashed".

      - alert: GitHookHangs
        expr: git_hook_oldest_running_seconds > 30
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.hook }} hook has been running for {{ $value | humanizeDuration }} on {{ $labels.instance }}"
          description: '"git trace2 ps" has the repository.'

      - alert: GitCommandHangs
        # A transfer lasts as long as its client needs, and maintenance as long as it must.
        expr: |
          git_command_oldest_busy_seconds{command!~"upload-pack|receive-pack|pack-objects|index-pack|unpack-objects|http-backend|remote-curl|clone|fetch|push|archive|upload-archive.*|bundle|gc|maintenance|repack|fsck|commit-graph|multi-pack-index|trace2.*"} > 600
            or git_command_oldest_busy_seconds{command!~"trace2.*"} > 6 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.command }} has been busy for {{ $value | humanizeDuration }} on {{ $labels.instance }}"
          description: '"git trace2 ps" has the repository and the region.'

      - alert: GitPackObjectsSlow
        # Not write-pack-file, which also measures how fast the client reads.
        # After a switch of --gitaly both names have samples, in other buckets.
        expr: |
          histogram_quantile(0.95, sum by (instance, stage, le) (rate(
            git_pack_objects_stage_duration_seconds_bucket{stage!="write-pack-file"}[15m]))) >= 10
          or histogram_quantile(0.95, sum by (instance, stage, le) (rate(
            gitaly_pack_objects_stages_seconds_bucket{stage!="write-pack-file"}[15m]))) >= 10
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} takes 10 s or more on {{ $labels.instance }}"
          description: git_pack_objects_choices_total says whether bitmaps are used, and why not.

      - alert: GitHookSlow
        expr: histogram_quantile(0.95, sum by (instance, hook, le) (rate(git_hook_duration_seconds_bucket[15m]))) > 10
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.hook }} hook takes over 10 s on {{ $labels.instance }}"

  - name: git-trace2-collector
    rules:
      - alert: GitTraceCollectorDown
        # node_exporter goes on serving the last file that was written.
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?git[.]prom"} > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "git trace2 collect has stopped on {{ $labels.instance }}"

      - alert: GitTraceCollectorDrops
        expr: rate(git_trace2_collector_dropped_total[10m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "git trace2 collect drops {{ $labels.what }} on {{ $labels.instance }}"
