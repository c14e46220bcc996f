# shellcheck shell=bash

# step MODEL TOKENS NAME PROBLEM COUNT: adds a layer to a made-up step in gfxtune.db.
step() {
    sqlite3 gfxtune.db "INSERT OR IGNORE INTO step_log VALUES (NULL, '$1', '$1', '', $2, 1, '', 0);
        INSERT INTO step_records SELECT s.id, p.id, '$3', $5 FROM step_log s, problems p
        WHERE model = '$1' AND tokens = $2 AND text = '$4'"
}
