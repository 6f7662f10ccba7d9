import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Lists the tables of flightd's demo lake, and runs a prepared query on a map column.
 *
 * <pre>
 * flightd demo --serve --port 32010
 * mvn -q compile exec:exec
 * </pre>
 *
 * <p>The one argument is the URL, which Maven takes from {@code -Dflightd.url}.
 */
public final class Example {
  private static final String REGIONS =
      """
      SELECT tags['cloud.region'] AS region, count(*) AS samples FROM metrics
      WHERE tags['service.name'] = ? GROUP BY region ORDER BY region
      """;

  public static void main(String[] args) throws SQLException {
    // To log in, pass a user and a password too, or add token=... to the URL.
    try (Connection connection = DriverManager.getConnection(args[0])) {
      printTables(connection);
      printRegions(connection, "checkout");
    }
  }

  private static void printTables(Connection connection) throws SQLException {
    try (ResultSet tables = connection.getMetaData().getTables(null, null, "%", null)) {
      while (tables.next()) {
        System.out.println(tables.getString("TABLE_SCHEM") + "." + tables.getString("TABLE_NAME"));
      }
    }
  }

  private static void printRegions(Connection connection, String service) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(REGIONS)) {
      statement.setString(1, service);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          System.out.println(rows.getString("region") + " " + rows.getLong("samples"));
        }
      }
    }
  }
}
