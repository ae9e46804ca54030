package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.catalyst.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SettingsPageTest {
  /** With -Dgpufn.test.regenerate=true this writes the page instead. */
  @Test
  void thePageIsWhatTheCodeSays() throws IOException {
    StringBuilder page =
        new StringBuilder(
            """
            # Settings

            <!-- Generated from Settings.java by SettingsPageTest. -->

            Each can be changed between queries, with `SET` or `spark.conf().set`.

            | Setting | Values | Default | Meaning |
            |---|---|---|---|
            """);
    Settings.ALL.forEach(each ->
        page.append(
            "| `%s` | %s | `%s` | %s |\n"
                .formatted(each.key(), each.values(), each.defaultText(), each.meaning())));
    Path file = Path.of(System.getProperty("gpufn.root"), "docs/settings.md");
    if (Boolean.getBoolean("gpufn.test.regenerate")) {
      Files.writeString(file, page);
    }
    assertThat(file).hasContent(page.toString());
  }
}
