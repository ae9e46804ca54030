package io.gpufn.benchmarks.runner;

import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/**
 * Runs queries under Comet, in a process of its own with the Spark and Java that Comet needs. That
 * process idles between requests, and ends when this one does.
 */
public final class CometRunner implements Runner {
  private final ObjectOutputStream requests;
  private final ObjectInputStream replies;

  private interface Request extends Function<Runner, Object>, Serializable {}

  /** {@code java} starts a JVM with Comet and this class on its class path. */
  public CometRunner(List<String> java) throws IOException {
    List<String> command = new ArrayList<>(java);
    command.add(CometRunner.class.getName());
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    requests = new ObjectOutputStream(process.getOutputStream());
    replies = new ObjectInputStream(process.getInputStream());
  }

  @Override
  public List<Object> answer(Job job) {
    return new ArrayList<>((List<?>) ask(runner -> runner.answer(job)));
  }

  @Override
  public double time(Job job) {
    return (Double) ask(runner -> runner.time(job));
  }

  private Object ask(Request request) {
    try {
      requests.writeObject(request);
      requests.flush();
      Object reply = replies.readObject();
      if (reply instanceof String failure) {
        throw new IllegalStateException("Comet failed: " + failure);
      }
      return reply;
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("Comet's process does not answer", e);
    }
  }

  /** Comet's side. */
  public static void main(String[] args) throws IOException, ClassNotFoundException {
    ObjectOutputStream replies = new ObjectOutputStream(System.out);
    replies.flush();
    System.setOut(System.err);
    try (SparkSession spark =
        SessionRunner.builder()
            .config("spark.plugins", "org.apache.spark.CometPlugin")
            .config(
                "spark.shuffle.manager",
                "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
            .config("spark.memory.offHeap.enabled", true)
            .config("spark.memory.offHeap.size", "6g")
            .getOrCreate()) {
      Runner runner = new SessionRunner(spark);
      ObjectInputStream requests = new ObjectInputStream(System.in);
      while (true) {
        replies.writeObject(reply((Request) requests.readObject(), runner));
        replies.flush();
      }
    } catch (EOFException benchmarkEnded) {
      System.exit(0);
    }
  }

  /** A failure goes back as text, since the other side has other versions of Spark's classes. */
  private static Object reply(Request request, Runner runner) {
    try {
      return request.apply(runner);
    } catch (Exception e) {
      return e.toString();
    }
  }
}
