select id, tags['k'] as k from events where added > 16
