import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

/**
 * Uses flightd as a JDBC application does, and prints what it saw as lines of NAME, a tab and
 * VALUE. test_jdbc.py holds the expected values.
 *
 * <p>Arguments: the URL of an open server, that of one with TLS and logins, and a token.
 */
public final class Probe {
  private static final String ENDLESS =
      "select sum(a.range * b.range % 7) from range(1000000) a, range(1000000) b";

  private static void report(String name, Callable<Object> observation) {
    Object value;
    try {
      value = observation.call();
    } catch (Exception e) {
      value = "error: " + e + " " + e.getCause();
    }
    System.out.println(name + "\t" + String.valueOf(value).replace('\n', ' '));
  }

  private static String text(Object value) throws SQLException {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    if (value instanceof Array array) {
      return Arrays.toString((Object[]) array.getArray());
    }
    return value instanceof ResultSet results ? rows(results) : String.valueOf(value);
  }

  /** Spells the named columns, or all, with commas between values and semicolons between rows. */
  private static String rows(ResultSet results, String... columns) throws SQLException {
    try (results) {
      StringJoiner rows = new StringJoiner(";");
      while (results.next()) {
        StringJoiner row = new StringJoiner(",");
        int count = columns.length > 0 ? columns.length : results.getMetaData().getColumnCount();
        for (int i = 0; i < count; i++) {
          int column = columns.length > 0 ? results.findColumn(columns[i]) : i + 1;
          // In 18.3, getObject is not implemented for this type.
          boolean zoned = results.getMetaData().getColumnType(column) == Types.TIMESTAMP_WITH_TIMEZONE;
          row.add(text(zoned ? results.getTimestamp(column) : results.getObject(column)));
        }
        rows.add(row.toString());
      }
      return rows.toString();
    }
  }

  private static String query(Connection connection, String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        if (parameters[i] instanceof Array array) {
          statement.setArray(i + 1, array);
        } else {
          statement.setObject(i + 1, parameters[i]);
        }
      }
      return rows(statement.executeQuery());
    }
  }

  private static void everyMetadataMethod(DatabaseMetaData metadata) {
    for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
      Object[] arguments = Arrays.stream(method.getParameterTypes()).map(Probe::anyValue).toArray();
      if (method.getName().matches("get(\\w+Keys|CrossReference)")) {
        arguments[2] = arguments[arguments.length - 1] = "types";
      }
      if (method.getName().equals("supportsTransactionIsolationLevel")) {
        arguments[0] = Connection.TRANSACTION_READ_COMMITTED;
      }
      report("metadata." + method.getName() + "/" + arguments.length, () -> text(method.invoke(metadata, arguments)));
    }
    report("columns", () -> rows(metadata.getColumns(null, "main", "types", "%"),
        "COLUMN_NAME", "DATA_TYPE", "COLUMN_SIZE", "DECIMAL_DIGITS"));
    report("tables", () -> rows(metadata.getTables("lake", null, "%", new String[] {"TABLE"}), "TABLE_NAME"));
  }

  private static Object anyValue(Class<?> type) {
    return type == int.class ? (Object) ResultSet.TYPE_FORWARD_ONLY : type == boolean.class ? false : null;
  }

  private static void readEveryType(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet empty = statement.executeQuery("select * from types where false")) {
      ResultSetMetaData columns = empty.getMetaData();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        String name = columns.getColumnLabel(i);
        report("read." + name, () -> query(connection, "select \"" + name + "\" from types"));
      }
      int decimal = empty.findColumn("decimal");
      report("digits", () -> columns.getPrecision(decimal) + "," + columns.getScale(decimal));
    }
  }

  private static void bindEveryType(Connection connection) throws SQLException {
    Timestamp noon = Timestamp.valueOf("2024-02-29 12:00:00.25");
    Map<String, Object> values = new HashMap<>(Map.of(
        "boolean", true, "tinyint", (byte) -8, "smallint", (short) -16, "integer", -32, "bigint", -64L,
        "uinteger", 32L, "float", 1.5f, "double", 2.25, "decimal", new BigDecimal("1234.50")));
    values.putAll(Map.of(
        "varchar", "é'", "blob", new byte[] {0, -1}, "uuid", "00000000-0000-0000-0000-0000000000ff",
        "date", java.sql.Date.valueOf("2024-02-29"), "time", Time.valueOf("01:02:03"),
        "timestamp", noon, "timestamp_ms", noon, "timestamp_ns", noon, "timestamptz", noon));
    values.forEach((name, value) ->
        report("bind." + name, () -> query(connection, "select count(*) from types where \"" + name + "\" = ?", value)));
    String count = "select count(*) from types where ";
    report("bind.int_into_double", () -> query(connection, count + "\"double\" > ?", 2));
    report("bind.long_into_integer", () -> query(connection, count + "\"integer\" > ?", -(1L << 32)));
    report("bind.null", () -> query(connection, count + "\"integer\" is not distinct from ?", new Object[] {null}));
    report("bind.interval", () -> query(connection, count + "\"timestamp\" - ? < \"date\"", "1 day"));
    report("bind.map_key", () -> query(connection, count + "lower(\"map\"[?]) = lower(?) limit ?", "k", "V", 5));
    report("bind.list", () -> query(connection, count + "\"bigint\" = any(?)", connection.createArrayOf("BIGINT", new Object[] {1L, -64L})));
    report("rebind", () -> {
      try (PreparedStatement statement = connection.prepareStatement("select ? + \"integer\" from types limit 1")) {
        statement.setLong(1, 1);
        String first = rows(statement.executeQuery());
        statement.setLong(1, 2);
        return first + " " + rows(statement.executeQuery());
      }
    });
  }

  private static void statements(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      report("set", () -> statement.execute("set timezone = 'Asia/Tokyo'"));
      report("after_set", () -> rows(statement.executeQuery("select hour(\"timestamptz\") from types limit 1")));
      report("unknown_column", () -> statement.execute("select varchr from types"));
      report("long_error", () -> statement.execute("select " + "é".repeat(50_000)));
    }
    report("writes", () -> {
      try (Statement statement = connection.createStatement()) {
        statement.execute("create temp table brought (id integer, name varchar)");
        int inserted = statement.executeUpdate("insert into brought values (1, 'a'), (2, 'b')");
        try (PreparedStatement batch = connection.prepareStatement("insert into brought values (?, ?)")) {
          for (int id = 3; id <= 4; id++) {
            batch.setInt(1, id);
            batch.setString(2, "c");
            batch.addBatch();
          }
          batch.executeBatch();
        }
        String sum = query(connection, "select sum(id) from brought");
        statement.executeUpdate("drop table brought");
        return inserted + " " + sum;
      }
    });
    report("commit", () -> {
      connection.setAutoCommit(false);
      connection.commit();
      connection.rollback();
      return connection.isValid(60);
    });
  }

  /** The driver may leak a batch of a stream that it abandons, and then throws on close. */
  private static void interruptions(Connection connection) {
    report("cancel", () -> {
      try (Statement statement = connection.createStatement()) {
        ResultSet flood = statement.executeQuery("select * from range(1000000000000)");
        flood.next();
        statement.cancel();
      }
      return query(connection, "select 1");
    });
    report("timeout", () -> {
      try (Statement statement = connection.createStatement()) {
        statement.setQueryTimeout(1);
        return rows(statement.executeQuery(ENDLESS));
      }
    });
  }

  private static void reportOn(String name, String url, String sql) {
    report(name, () -> {
      try (Connection connection = DriverManager.getConnection(url)) {
        return query(connection, sql);
      }
    });
  }

  public static void main(String[] args) throws SQLException {
    Connection connection = DriverManager.getConnection(args[0]);
    everyMetadataMethod(connection.getMetaData());
    readEveryType(connection);
    bindEveryType(connection);
    statements(connection);
    report("close", () -> {
      connection.close();
      return connection.isClosed();
    });
    // With a catalog, the driver closes its session twice and throws, so this one stays open.
    report("url_properties", () -> query(
        DriverManager.getConnection(args[0] + "&catalog=lake&simple_types=true&colour=red"), "select \"list\" from types limit 1"));
    // The driver would take `timezone` for its own, and shift instants by it.
    report("instant", () -> {
      try (Connection paris = DriverManager.getConnection(args[0] + "&flightd-timezone=Europe/Paris");
          PreparedStatement statement = paris.prepareStatement("select $1::timestamptz, hour($1), epoch($1)")) {
        statement.setTimestamp(1, new Timestamp(86_400_000));
        return rows(statement.executeQuery());
      }
    });
    reportOn("password", args[1] + "&user=ana&password=secret", "select current_user");
    reportOn("wrong_password", args[1] + "&user=ana&password=guess", "select current_user");
    reportOn("token", args[1] + "&token=" + args[2], "select current_user");
    reportOn("token_as_password", args[1] + "&user=any&password=" + args[2], "select current_user");
    reportOn("no_login", args[1], "select current_user");
    interruptions(DriverManager.getConnection(args[0]));
    System.exit(0);
  }
}
