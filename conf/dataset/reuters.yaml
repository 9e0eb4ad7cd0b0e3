_target_: replication.corpora.reuters.load_reuters
positive: grain
stories: all # or with_body, with_topic
