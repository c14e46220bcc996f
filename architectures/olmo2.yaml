extends: olmo
