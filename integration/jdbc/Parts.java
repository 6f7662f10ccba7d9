import java.sql.*;
import java.util.BitSet;

/**
 * Reads a whole result, and prints the number of its rows and of the distinct values in its first
 * column, which are small integers.
 *
 * <p>Arguments: a URL and a query.
 */
public final class Parts {
  public static void main(String[] args) throws SQLException {
    try (Connection connection = DriverManager.getConnection(args[0]);
        Statement statement = connection.createStatement();
        ResultSet results = statement.executeQuery(args[1])) {
      BitSet ids = new BitSet();
      long rows = 0;
      for (; results.next(); rows++) {
        ids.set(results.getInt(1));
      }
      System.out.println(rows + " " + ids.cardinality());
    }
  }
}
