_target_: replication.corpora.catalogue.load
corpus: sms_spam
positive: null # one label against the rest
