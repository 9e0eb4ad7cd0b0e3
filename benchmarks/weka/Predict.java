import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import weka.classifiers.Classifier;
import weka.core.Instances;

/** Usage: Predict TRAIN.arff TEST.arff CLASS [OPTION...]. Prints CPU seconds to fit and to predict, then labels. */
public class Predict {
    public static void main(String[] args) throws Exception {
        Instances train = read(args[0]), test = read(args[1]);
        Classifier model = Classifier.forName(args[2], java.util.Arrays.copyOfRange(args, 3, args.length));
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long start = clock.getCurrentThreadCpuTime();
        model.buildClassifier(train);
        long fitted = clock.getCurrentThreadCpuTime();
        StringBuilder labels = new StringBuilder();
        for (int i = 0; i < test.numInstances(); i++) {
            labels.append(' ').append((int) model.classifyInstance(test.instance(i)));
        }
        System.out.println((fitted - start) / 1e9 + " " + (clock.getCurrentThreadCpuTime() - fitted) / 1e9 + labels);
    }

    private static Instances read(String path) throws Exception {
        Instances data = new Instances(new java.io.BufferedReader(new FileReader(path)));
        data.setClassIndex(data.numAttributes() - 1);
        return data;
    }
}
