# A Prometheus configuration that scrapes `countertop serve`. For a fleet, start each exporter with
# --listen and list every machine among the targets.
scrape_configs:
  - job_name: countertop
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:9747"]
