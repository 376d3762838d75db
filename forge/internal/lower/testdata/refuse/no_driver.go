package fixture

import "database/sql"

var db, err = sql.Open("sqlite", ":memory:") // want add the import _ "modernc.org/sqlite"
